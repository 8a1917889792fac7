\name{cldrf-package}
\alias{cldrf-package}
\docType{package}
\title{Clustered Dose-Response Curves}
\description{
How does an outcome respond to a dose, when hidden groups respond differently? \code{\link{cldrf}} finds the groups, says
how many there are, and gives each group's causal curve. All the computing is done by the Python package of the same name.
}
\section{Getting the Python package}{
It needs Python 3.14 as a shared library, and a C++20 compiler. From a clone of the sources:
\preformatted{reticulate::virtualenv_create("r-cldrf", version = "3.14", packages = "path/to/the/clone")}
An environment of that name is found by itself. To use another, set \env{RETICULATE_PYTHON} before the first call.
}
\section{Conditions}{
\describe{
  \item{\code{cldrf_input_error}}{The data or an option cannot be used. The message names the cause.}
  \item{\code{cldrf_setup_error}}{Python or its package is missing, or has another version.}
  \item{\code{cldrf_data_warning}}{Rows or columns were set aside.}
}
The errors inherit from \code{cldrf_error}, and the warning from \code{cldrf_warning}.
}
\keyword{package}
