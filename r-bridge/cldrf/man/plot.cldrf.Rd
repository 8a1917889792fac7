\name{plot.cldrf}
\alias{plot.cldrf}
\alias{plot.cldrf_weights}
\title{Plot Curves and Checks}
\description{
Curves, slopes and contrasts are base graphics, which can be restyled and added to. A band covers its whole curve, and in
a dotted stretch few rows like these were seen. A discrete dose or a point mass is drawn as a point. The rug has a tick at each
percentile of each cluster's doses. The other kinds are the report's figures, drawn as an image on the current device.
}
\usage{
\method{plot}{cldrf}(x, kind = c("curves", "slopes", "contrast", "average_slope",
                 "sensitivity", "selection", "balance", "overlap",
                 "membership", "profiles", "map"), \dots)
\method{plot}{cldrf_weights}(x, kind = c("curves", "slopes", "contrast",
                 "average_slope", "balance"), \dots)
}
\arguments{
  \item{x}{A fit.}
  \item{kind}{What to draw.}
  \item{\dots}{The options of that kind, below.}
}
\details{
\describe{
  \item{Curves and slopes}{\code{doses} and \code{level} as in \code{\link{curves}}, and \code{baselines}, a named list of
    other results to overlay.}
  \item{A contrast}{\code{reference}, a dose, and \code{scale} and \code{level} as in \code{\link{contrast}}. Ratios have
    a log axis.}
  \item{All three}{\code{col}, a colour for each cluster; \code{legend}, a position or \code{NULL}; \code{rug = FALSE}; and
    the arguments of \code{\link{plot.default}}.}
  \item{The average slope}{\code{by}, \code{at} and \code{level} as in \code{\link{average_slope}}.}
  \item{The sensitivity}{\code{cluster}, by default the largest, and \code{times} as in \code{\link{sensitivity}}.}
  \item{Any image}{\code{dpi}, and \code{data} and the map's arguments as in \code{\link{report}}.}
}
}
\value{For curves, slopes and contrasts, their data frame, invisibly.}
\seealso{\code{\link{autoplot.cldrf}} for ggplot2.}
\examples{
study <- simulate_study("paper-4")$data
fit <- cldrf(y ~ t | x1 + x2, study)
plot(fit, baselines = list(Pooled = hirano_imbens(y ~ t | x1 + x2, study)))
points(y ~ t, study, pch = ".")
plot(fit, "contrast", reference = 0)
}
