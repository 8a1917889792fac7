\name{summary.cldrf}
\alias{summary.cldrf}
\alias{summary.cldrf_weights}
\alias{print.cldrf_result}
\alias{coef.cldrf}
\alias{confint.cldrf}
\alias{update.cldrf_result}
\title{Summaries and Coefficients of a Fit}
\description{
\code{print} shows the clusters, their effects and what to be careful about. \code{summary} adds the choice of their
number, the coefficients and the checks. \code{labels}, \code{nobs}, \code{formula} and, for independence weights,
\code{weights} work too.
}
\usage{
\method{print}{cldrf_result}(x, \dots)
\method{summary}{cldrf}(object, level = 0.95, \dots)
\method{summary}{cldrf_weights}(object, \dots)
\method{coef}{cldrf}(object, level = 0.95, \dots)
\method{confint}{cldrf}(object, parm, level = 0.95, \dots)
\method{update}{cldrf_result}(object, formula., \dots, evaluate = TRUE)
}
\arguments{
  \item{x, object}{A fit.}
  \item{level}{The intervals' coverage.}
  \item{parm}{Terms' names, or rows of \code{coef(object)}.}
  \item{formula.}{A dot is what stood there before. Without a bar, \code{. ~ . + x} changes the covariates.}
  \item{evaluate}{If false, the new call is returned.}
  \item{\dots}{For \code{update}, the arguments to change.}
}
\value{
\code{summary} gives a list of the printed \code{text} and the tables. \code{coef} gives a data frame, as each cluster has
its own terms: \code{cluster}, \code{model} (outcome or dose), \code{term}, \code{estimate}, \code{se}, \code{lower} and
\code{upper}. \code{confint} gives the last two as a matrix.

The dose also acts through smooths and interactions, so read its effect from \code{\link{contrast}} or \code{\link{slopes}},
not from a coefficient.
}
\examples{
fit <- cldrf(y ~ t | x1 + x2, simulate_study("paper-4")$data)
subset(coef(fit), cluster == 1)
summary(update(fit, . ~ . - x2, clusters = 4))$selection
}
