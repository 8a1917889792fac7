\name{balance}
\alias{balance}
\alias{overlap}
\alias{profiles}
\title{Check a Fit against Its Rows}
\description{Covariate balance, overlap, and who is in each cluster.}
\usage{
balance(x, data = NULL, \dots)
overlap(x, data = NULL, \dots)
profiles(x, data = NULL, \dots)
}
\arguments{
  \item{x}{A fit. Independence weights have \code{balance} only.}
  \item{data}{The data of the fit, for one that \code{\link{read_cldrf}} read without them.}
  \item{\dots}{Only for another package's function of this name: see \link{cldrf-package}.}
}
\value{
A data frame, by cluster.
  \item{balance}{Each covariate's correlation with the dose, \code{before} and \code{after} weighting. \code{placebo} is
    the slope that the curve would have, were the covariate the outcome.}
  \item{overlap}{The effective sample size, the range of doses, the common support and the certainty of membership.}
  \item{profiles}{Each variable's \code{mean}, and its \code{difference} from the overall one in standard deviations.}
}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-4")$data)
balance(fit)
profiles(fit)
}
