\name{tidy.cldrf}
\alias{tidy.cldrf}
\alias{tidy.cldrf_weights}
\alias{tidy.cldrf_binary}
\alias{glance.cldrf_result}
\alias{augment.cldrf}
\alias{augment.cldrf_weights}
\alias{tidy}
\alias{glance}
\alias{augment}
\title{Results in broom's Words}
\description{
\code{tidy} gives estimates, \code{glance} one line about the fit, and \code{augment} the data with each row's results.
The generics are those of broom, so \code{modelsummary::modelsummary} takes any result of this package.
}
\usage{
\method{tidy}{cldrf}(x, what = c("effects", "curves", "slopes", "coefficients"),
     doses = NULL, conf.int = TRUE, conf.level = 0.95, \dots)
\method{tidy}{cldrf_binary}(x, conf.int = TRUE, conf.level = x$level, \dots)
\method{glance}{cldrf_result}(x, \dots)
\method{augment}{cldrf}(x, data = NULL, newdata = NULL, \dots)
\method{augment}{cldrf_weights}(x, data = NULL, \dots)
}
\arguments{
  \item{x}{A result.}
  \item{what}{\code{"effects"} is each cluster's \code{\link{average_slope}}. The others are \code{\link{curves}},
    \code{\link{slopes}} and \code{\link[=coef.cldrf]{coef}}.}
  \item{doses}{For curves and slopes.}
  \item{conf.int, conf.level}{Whether to give intervals, and their coverage.}
  \item{data}{The rows that were fitted, in their order. By default, only the columns that were used.}
  \item{newdata}{Other rows, as in \code{\link{predict.cldrf}}.}
  \item{\dots}{Not used.}
}
\value{
A data frame.
  \item{tidy}{\code{estimate}, \code{std.error}, \code{conf.low} and \code{conf.high}. Effects also have a \code{term},
    which names the dose and the cluster, a \code{statistic} and a \code{p.value}.}
  \item{glance}{\code{nobs}, \code{n_dropped}, and where they apply \code{n_clusters} and \code{converged}.}
  \item{augment}{Adds \code{.fitted}, \code{.resid}, \code{.cluster}, \code{.membership_1} and so on. For \code{newdata},
    \code{.fitted} is a forecast and there is no \code{.resid}. Independence weights add \code{.weight}.}
}
\examples{
study <- simulate_study("paper-4")$data
fit <- cldrf(y ~ t | x1 + x2, study)
tidy(fit)
glance(fit)
head(augment(fit, study))
}
