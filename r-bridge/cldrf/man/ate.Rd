\name{ate}
\alias{ate}
\alias{gp_matching}
\alias{three_stage}
\title{The Effect of a Yes/No Treatment}
\description{
\code{ate} estimates the average effect by regression, inverse weighting or both. \code{gp_matching} estimates the effect
on the treated, from a Gaussian process for the controls' outcome. \code{three_stage} fits a Gaussian mixture to the
covariates, and estimates the effect in each of its clusters.
}
\usage{
ate(formula, data = NULL, method = "aipw", propensity_covariates = NULL,
    trim = NULL, estimand = "ate", treated = NULL, weights = NULL,
    correlated_within = NULL, subset = NULL, level = 0.95, seed = 0,
    threads = NULL, missing = NULL)

gp_matching(formula, data = NULL, treated = NULL, subset = NULL,
            draws = 4000, level = 0.95, seed = 0, threads = NULL, missing = NULL)

three_stage(formula, data = NULL, clusters = 2, treated = NULL,
            weights = NULL, correlated_within = NULL, subset = NULL,
            level = 0.95, seed = 0, threads = NULL, missing = NULL)
}
\arguments{
  \item{formula}{\code{outcome ~ treatment | covariates}, read as in \code{\link{cldrf}}. The treatment is 0/1, logical or
    two labels. \code{gp_matching} takes up to four columns of covariates, and \code{three_stage} continuous ones.}
  \item{data, weights, correlated_within, subset, seed, threads, missing}{As in \code{\link{cldrf}}.}
  \item{method}{\code{"difference"}, \code{"regression"}, \code{"interacted"}, \code{"ipw"}, \code{"ipw_normalised"},
    \code{"aipw"} (doubly robust) or \code{"forest"} (doubly robust, with cross-fitted random forests).}
  \item{propensity_covariates}{A formula with one side, if the propensity model has covariates of its own.}
  \item{trim}{Keeps the rows whose propensity lies between two values. \code{0.1} stands for \code{c(0.1, 0.9)}.}
  \item{estimand}{\code{"ate"} for the average effect, or \code{"att"} for that on the treated.}
  \item{treated}{The value that means treated. It is not needed for 0/1, logicals, or a recognised pair such as yes and
    no. For any other factor it defaults to the second level, with a warning.}
  \item{level}{The interval's coverage.}
  \item{draws}{The posterior draws, shared among four chains.}
  \item{clusters}{A number, or \code{"auto"} or several numbers for BIC to choose from.}
}
\value{
An object of class \code{"cldrf_binary"}, with \code{n}, \code{n_dropped}, \code{level} and:
  \item{estimate, se, lower, upper}{From \code{ate} and \code{gp_matching}.}
  \item{p_value, propensity}{From \code{ate}.}
  \item{draws, rhat, ess}{From \code{gp_matching}: the effect's draws, and the worst mixing of any quantity.}
  \item{effects, labels, membership, n_clusters, shares, covariance, selection}{From \code{three_stage}. Clusters are
    numbered from 1 by rising mean outcome.}
}
\seealso{\code{\link{summary.cldrf_binary}} for their methods.}
\examples{
cars <- ate(mpg ~ am | hp, mtcars, method = "regression")
cars
gp_matching(len ~ supp | dose, ToothGrowth, treated = "VC", draws = 400)

study <- transform(simulate_study("paper-3")$data, high = t > 1)
three_stage(y ~ high | x1 + x2, study, clusters = 3)$effects
}
