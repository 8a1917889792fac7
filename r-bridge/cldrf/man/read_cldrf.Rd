\name{read_cldrf}
\alias{read_cldrf}
\alias{write_cldrf}
\title{Save a Fit without Its Rows}
\description{
The file holds no row of the data, and Python's \code{cldrf.load} reads it too. \code{\link{saveRDS}} also works, on every
result, and keeps the rows as it does for \code{\link{lm}}.
}
\usage{
write_cldrf(x, file)
read_cldrf(file, data = NULL, formula = NULL, missing = NULL)
}
\arguments{
  \item{x}{A result of \code{\link{cldrf}}, \code{\link{hirano_imbens}} or \code{\link{independence_weights}}. The last
    is saved as a table of its curves over the supported doses.}
  \item{file}{A path.}
  \item{data}{The rows that were fitted, for what needs them: labels, checks and resampling.}
  \item{formula}{The fit's formula, with \code{data}, if it transforms any column. The file holds no R code, so otherwise
    new data need a column named as each term is, such as \code{"log(x)"}.}
  \item{missing}{With \code{formula}, the fit's codes for a missing value.}
}
\details{
After \code{readRDS}, a fit by the default method is restored from a copy of this file that it carries. Any other result
is computed again when first used, from its own rows, options and seed.
}
\value{\code{read_cldrf} gives the fit. \code{write_cldrf} gives \code{file}, invisibly.}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-4")$data)
file <- write_cldrf(fit, tempfile(fileext = ".cldrf"))
curves(read_cldrf(file), doses = 1)
}
