\name{curves}
\alias{curves}
\alias{slopes}
\alias{contrast}
\alias{compare}
\alias{as.data.frame.cldrf}
\alias{as.data.frame.cldrf_weights}
\alias{vcov.cldrf}
\alias{vcov.cldrf_weights}
\title{Curves, Slopes and Effects}
\description{
\code{curves} and \code{as.data.frame} give each cluster's mean outcome, were all its rows given each dose, and
\code{slopes} its derivative. \code{contrast} is the effect of dose \code{b} against dose \code{a}. \code{compare} is the
second cluster's curve minus the first's. \code{vcov} is the covariance of the curves, not of the coefficients.
}
\usage{
curves(x, doses = NULL, level = 0.95, \dots)
slopes(x, doses = NULL, level = 0.95, \dots)
contrast(x, a, b, level = 0.95, scale = "difference", \dots)
compare(x, first, second, doses = NULL, level = 0.95, \dots)

\method{vcov}{cldrf}(object, doses = NULL, \dots)
\method{as.data.frame}{cldrf}(x, row.names = NULL, optional = FALSE,
              doses = NULL, level = 0.95, \dots)
\method{as.data.frame}{cldrf_weights}(x, row.names = NULL, optional = FALSE,
              doses = NULL, level = 0.95, \dots)
}
\arguments{
  \item{x, object}{A fit, or independence weights.}
  \item{doses}{By default, a grid over the data's, or their own values if there are at most 12.}
  \item{level}{The intervals' coverage.}
  \item{a, b}{The dose of reference, and one or more others. With several, each has a line, and a band covers them all.}
  \item{scale}{\code{"difference"}, \code{"ratio"} (of means, risks or rates) or \code{"odds_ratio"}.}
  \item{first, second}{Clusters' numbers or groups' names. Where a number could be either, it is the name.}
  \item{row.names, optional}{As in \code{\link{as.data.frame}}.}
  \item{\dots}{Only for another package's function of this name: see \link{cldrf-package}.}
}
\value{
A data frame with the factor \code{cluster}, and \code{group} for known groups. \code{lower} and \code{upper} cover one
dose, and \code{band_lower} and \code{band_upper} all of a cluster's listed doses at once. \code{supported} says that
rows like the cluster's were seen near the dose, within its 1\% and 99\% doses.

\code{compare} gives a list: the \code{gap} as such a data frame, the \code{level_p_value} for an average gap of zero, and
the \code{shape_p_value} for the same gap at every dose.

\code{vcov} gives a matrix in the order of the lines of \code{curves(object, doses)}, which are named
\code{"cluster: dose"}.
}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-4")$data)
curves(fit, doses = 0:1)
contrast(fit, 0, 1)
compare(fit, 1, 2)
vcov(fit, doses = 1)
}
