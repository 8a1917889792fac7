\name{average_slope}
\alias{average_slope}
\alias{sensitivity}
\title{The Average Effect, and Its Sensitivity}
\description{
\code{average_slope} is each cluster's average marginal effect: the mean of its rows' slopes, each at the row's own dose.
\code{sensitivity} says how strong an omitted confounder must be to explain that away.
}
\usage{
average_slope(x, by = NULL, at = NULL, level = 0.95, data = NULL)
sensitivity(x, times = 1, doses = NULL, level = 0.95, data = NULL, \dots)
}
\arguments{
  \item{x}{A fit.}
  \item{by}{A covariate, as \code{"age"} or \code{~ age}, to see how the effect varies with it.}
  \item{at}{Its values or levels. By default each level, or five percentiles.}
  \item{level}{The intervals' coverage.}
  \item{times}{How many times as strong as each covariate the confounder is taken to be.}
  \item{doses}{For risks and rates, the two doses whose ratio gets an E-value. By default, the summary's.}
  \item{data}{The data of the fit, for one that \code{\link{read_cldrf}} read without them.}
  \item{\dots}{Only for another package's function of this name: see \link{cldrf-package}.}
}
\value{
A data frame, by cluster. \code{average_slope} has \code{estimate}, \code{se}, \code{lower}, \code{upper} and
\code{p_value}, and with \code{by} a line for each \code{value}. \code{sensitivity} has a line for each covariate:
  \item{robustness, robustness_interval}{The share of the residual variance of both the dose and the outcome that a confounder
    must explain, for the slope or its interval to reach zero.}
  \item{dose_share, outcome_share}{Those shares for a confounder \code{times} as strong as the \code{covariate}.}
  \item{adjusted, lower, upper}{The slope, adjusted for that confounder.}
  \item{ratio, e_value, e_value_interval}{For risks and rates.}
}
\references{Cinelli and Hazlett (2020), Making sense of sensitivity: extending omitted variable bias.}
\seealso{\code{\link{plot.cldrf}} draws both.}
\examples{
fit <- cldrf(casual_share ~ temperature | humidity + year, bike_rentals())
average_slope(fit)
average_slope(fit, by = ~ humidity, at = c(40, 80))
sensitivity(fit)
}
