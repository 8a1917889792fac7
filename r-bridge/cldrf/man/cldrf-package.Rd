\name{cldrf-package}
\alias{cldrf-package}
\docType{package}
\title{Clustered Dose-Response Curves}
\description{
How does an outcome respond to a dose, when hidden groups respond differently? \code{\link{cldrf}} finds the groups, says
how many there are, and gives each group's causal curve. All the computing is done by the Python package of the same name.
}
\section{Getting the Python package}{
Call \code{\link{install_cldrf}} once. To use a Python that already has cldrf, set \env{RETICULATE_PYTHON} instead.
}
\section{Names that other packages use}{
marginaleffects has a \code{slopes}, mice a \code{convergence}, emmeans a \code{contrast}, and so on. Given anything but a
result of this package, our function of such a name hands the whole call to the one that it masks. So attach cldrf last,
and both work. Otherwise write \code{cldrf::slopes(fit)}.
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
