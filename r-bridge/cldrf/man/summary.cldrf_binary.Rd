\name{summary.cldrf_binary}
\alias{summary.cldrf_binary}
\alias{as.data.frame.cldrf_binary}
\alias{coef.cldrf_binary}
\alias{confint.cldrf_binary}
\alias{vcov.cldrf_binary}
\alias{plot.cldrf_binary}
\alias{bootstrap.cldrf_ate}
\alias{posterior}
\alias{convergence}
\title{Methods for the Effect of a Yes/No Treatment}
\description{
\code{summary} adds the checks to what \code{print} shows. They are also given by \code{balance} and \code{overlap} for
\code{\link{ate}}, \code{convergence} for \code{gp_matching}, and \code{profiles} for \code{three_stage}.
}
\usage{
\method{summary}{cldrf_binary}(object, \dots)
\method{coef}{cldrf_binary}(object, \dots)
\method{confint}{cldrf_binary}(object, parm, level = object$level, \dots)
\method{vcov}{cldrf_binary}(object, \dots)
\method{as.data.frame}{cldrf_binary}(x, row.names = NULL, optional = FALSE, \dots)
\method{plot}{cldrf_binary}(x, kind = NULL, dpi = 200, \dots)
\method{bootstrap}{cldrf_ate}(x, draws = 1000, seed = 0, \dots)
posterior(x, \dots)
convergence(x, \dots)
}
\arguments{
  \item{x, object}{A result of \code{ate}, \code{gp_matching} or \code{three_stage}.}
  \item{parm}{The effects wanted, by default all.}
  \item{level}{Must be that of the fit.}
  \item{row.names, optional}{As in \code{\link{as.data.frame}}.}
  \item{kind}{For \code{ate}, \code{"overlap"} or \code{"balance"}. The others have one figure each.}
  \item{dpi}{The image's resolution.}
  \item{draws, seed}{The number of resamples, and what fixes them.}
  \item{\dots}{Not used.}
}
\value{
\code{coef}, \code{confint} and \code{as.data.frame} give the effect, or each cluster's, and \code{vcov} their
covariance. \code{bootstrap} repeats every
step, and gives a list with \code{se}, \code{lower}, \code{upper} and \code{draws}. \code{posterior} gives a data frame of
every quantity's draws with their \code{chain}, and \code{convergence} each quantity's \code{rhat} and \code{ess}.
}
\examples{
effect <- ate(mpg ~ am | hp, mtcars)
confint(effect)
balance(effect)
bootstrap(effect, draws = 50)
}
