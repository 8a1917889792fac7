\name{bootstrap}
\alias{bootstrap}
\alias{bootstrap.cldrf}
\alias{bootstrap.cldrf_weights}
\alias{test_clusters}
\title{Are the Clusters Real?}
\description{
\code{test_clusters} searches again on data simulated with one cluster. \code{bootstrap} repeats the whole procedure on
resamples: of whole units, with \code{correlated_within}.
}
\usage{
test_clusters(x, draws = 199, seed = 0, data = NULL)
bootstrap(x, \dots)
\method{bootstrap}{cldrf}(x, draws = 200, doses = NULL, level = 0.95,
          seed = 0, data = NULL, \dots)
}
\arguments{
  \item{x}{A fit, or a result of \code{\link{ate}}.}
  \item{draws}{The number of simulations or resamples.}
  \item{doses, level}{As in \code{\link{curves}}.}
  \item{seed}{Fixes the draws. \code{\link{set.seed}} has no effect on them.}
  \item{\dots}{Passed to the method.}
  \item{data}{The data of the fit, for one that \code{\link{read_cldrf}} read without them.}
}
\value{
A list. The test has \code{p_value}, \code{statistic} and \code{draws}. The bootstrap has:
  \item{curves}{With percentile intervals.}
  \item{counts}{How often each number of clusters was found.}
  \item{stability}{Each cluster's mean Jaccard index with its matches.}
  \item{agreement}{For each row, the share of draws that place it in its cluster's match.}
  \item{draws, n_degenerate}{The draws, and those that could not be fitted.}
}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-3", n = 300)$data)
test_clusters(fit, draws = 19)
bootstrap(fit, draws = 10)
}
