\name{autoplot.cldrf}
\alias{autoplot.cldrf}
\alias{autoplot.cldrf_weights}
\title{Curves as a ggplot}
\description{The figure of \code{\link{plot.cldrf}}, to be changed with the layers, scales and themes of ggplot2.}
\usage{
\method{autoplot}{cldrf}(object, kind = c("curves", "slopes", "contrast"),
         doses = NULL, level = 0.95, baselines = NULL, rug = TRUE,
         reference = NULL, scale = "difference", \dots)
}
\arguments{
  \item{object}{A fit, or independence weights.}
  \item{kind, doses, level, baselines, rug, reference, scale}{As in \code{\link{plot.cldrf}}.}
  \item{\dots}{Not used.}
}
\value{A ggplot, whose data have the columns of \code{\link{curves}}.}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-4")$data)
if (requireNamespace("ggplot2")) ggplot2::autoplot(fit) + ggplot2::theme_minimal()
}
