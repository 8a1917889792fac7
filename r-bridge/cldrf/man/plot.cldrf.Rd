\name{plot.cldrf}
\alias{plot.cldrf}
\alias{plot.cldrf_weights}
\title{Plot Curves and Checks}
\description{
Curves and slopes are base graphics, which can be restyled and added to. A band covers its whole curve, and in a dotted
stretch few rows like these were seen. A dose with a level of its own is a point. The rug has a tick at each
percentile of each cluster's doses. The other kinds are the report's figures, drawn as an image on the current device.
}
\usage{
\method{plot}{cldrf}(x, kind = c("curves", "slopes", "selection", "balance",
                 "overlap", "membership", "profiles", "map"), \dots)
\method{plot}{cldrf_weights}(x, kind = c("curves", "slopes", "balance"), \dots)
}
\arguments{
  \item{x}{A fit.}
  \item{kind}{What to draw.}
  \item{\dots}{For curves and slopes: \code{doses} and \code{level} as in \code{\link{curves}}; \code{baselines}, a named
    list of other results to overlay; \code{col}, a colour for each cluster; \code{legend}, a position or \code{NULL};
    \code{rug = FALSE} to leave out the rug; and
    the arguments of \code{\link{plot.default}}. For the others: \code{dpi}, and \code{data} and the map's arguments as in
    \code{\link{report}}.}
}
\value{For curves and slopes, their data frame, invisibly.}
\examples{
study <- simulate_study("paper-4")$data
fit <- cldrf(y ~ t | x1 + x2, study)
plot(fit, baselines = list(Pooled = hirano_imbens(y ~ t | x1 + x2, study)))
points(y ~ t, study, pch = ".")
plot(fit, "balance")
}
