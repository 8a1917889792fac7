\name{cldrf}
\alias{cldrf}
\alias{hirano_imbens}
\alias{independence_weights}
\alias{units.cldrf}
\title{Estimate Dose-Response Curves}
\description{
\code{cldrf} finds the clusters that respond differently to a dose, and gives each one's causal curve.
\code{hirano_imbens} and \code{independence_weights} are two established estimators of a single curve.
}
\usage{
cldrf(formula, data = NULL, clusters = "auto", groups = NULL,
      method = "mixture", terms = NULL, dose_model = "normal", trim = NULL,
      weights = NULL, correlated_within = NULL, start = NULL, subset = NULL,
      max_iter = 200, tol = NULL, seed = 0, threads = NULL, link = "auto",
      adjust = "flexible", unit = NULL, fixed_effects = NULL, strata = NULL,
      person_time = NULL, missing = NULL)

hirano_imbens(formula, data = NULL, terms = NULL, dose_model = "normal",
              groups = NULL, trim = NULL, weights = NULL,
              correlated_within = NULL, subset = NULL, threads = NULL,
              strata = NULL, missing = NULL)

independence_weights(formula, data = NULL, penalty = 0, groups = NULL,
                     trim = NULL, weights = NULL, correlated_within = NULL,
                     subset = NULL, seed = 0, threads = NULL, span = NULL,
                     missing = NULL)

\method{units}{cldrf}(x)
}
\arguments{
  \item{formula}{\code{outcome ~ dose | covariates}, or \code{outcome ~ dose}. See Details.}
  \item{data}{A data frame. Variables that it lacks are sought in the formula's environment. Or a design from
    \code{survey::svydesign}: see Surveys. Or a \code{mids} from mice, or a list of data frames: see Imputed tables.}
  \item{clusters}{\code{"auto"}, a number, or the numbers to choose from, such as \code{2:5}.}
  \item{groups}{Instead of a search: a column of known groups, or an earlier fit of the same rows, whose memberships then
    weight them.}
  \item{method}{\code{"mixture"}, or \code{"paper"} for Algorithm 1 of Cerqua, Di Stefano and Mattera.}
  \item{terms}{Fixes the outcome model's terms, from \code{"t"}, \code{"t^2"}, \code{"t^3"}, \code{"gps"},
    \code{"gps^2"}, \code{"gps^3"} and \code{"t*gps"}. \code{hirano_imbens} uses all but the cubes by default.}
  \item{link}{\code{"identity"}, \code{"log"} or \code{"logit"}. With \code{"auto"}, the log with
    \code{person_time}, the logit for a yes/no outcome unless \code{terms} or \code{fixed_effects} are
    given, and else the identity. Curves are
    always on the outcome's own scale.}
  \item{person_time}{A column of the time in which the outcome's events were counted. Curves, predictions and residuals
    are then rates. \code{offset(log(years))} in the formula means the same as \code{person_time = years}.}
  \item{missing}{Codes that mean missing in \code{data}: \code{c(-99, 9999)} for every column, or by column, as in
    \code{list(income = 99, age = NULL)}. A conventional code that is repeated far outside the rest of a column is refused,
    unless this covers the column.}
  \item{adjust}{\code{"flexible"} lets the covariates be nonlinear and interact, and \code{"linear"} takes them exactly as
    written. With \code{terms = "t"} and \code{clusters = 1}, the latter is \code{\link{lm}} or \code{\link{glm}}.
    \code{"boosting"} and \code{"forest"} also learn the covariates, with cross-fitting, and so does any scikit-learn
    regressor made through reticulate.}
  \item{dose_model}{The dose given the covariates: \code{"normal"}, \code{"lognormal"}, \code{"sqrt"}, \code{"gamma"},
    \code{"poisson"} or \code{"negative_binomial"}.}
  \item{trim}{Keeps the doses between two quantiles, as in \code{c(0.01, 0.99)}, or \code{0.01} for both tails.}
  \item{weights}{A column of sampling weights.}
  \item{correlated_within}{A column of units whose rows are correlated, for cluster-robust intervals and resampling.
    \code{cldrf} and \code{hirano_imbens} also take two, for units that cross.}
  \item{strata}{A column of a survey's strata. \code{correlated_within} is then read within each.}
  \item{unit}{A column of units, each of which lies whole in one cluster. It implies \code{correlated_within}.}
  \item{fixed_effects}{Columns whose levels are absorbed, however many. Clusters are then sought only with \code{unit}.
    Rows that are alone in a level are set aside, with a warning.}
  \item{x}{A fit with \code{unit}.}
  \item{start}{A column of labels. There is then no search, only one fit that starts from these.}
  \item{subset}{The rows to use, as in \code{\link{lm}}.}
  \item{max_iter, tol}{The most iterations of the final run, and the change per row at which it stops.}
  \item{seed}{Fixes the random choices. \code{\link{set.seed}} has no effect on them.}
  \item{threads}{All processors by default. It does not change the result.}
  \item{penalty}{Evens out the independence weights.}
  \item{span}{The share of the rows in the local curve's window. By default the data choose it.}
}
\details{
A cluster is a set of rows with its own response to the dose. Groups that differ only in the outcome's mean are one cluster,
unless \code{clusters} asks for more. A cluster's curve assumes that the dose cannot change a row's cluster.
If it can, the effect is that of all rows together, \code{fit$pooled}. Where these two readings differ, \code{print}
opens with both.

The outcome and the dose are one term each, such as \code{log(funds)}; doses are then given and reported on that scale.
The covariates are any right side that \code{\link{lm}} takes, and a dot stands for the columns that have no other role.
There is always an intercept.

An outcome with two values, also logical or a factor's, is fitted as one cluster. Of two labels the event is the second
level, as in \code{\link{glm}}, unless their meaning says otherwise, as "yes" and "no" do. The summary names it.

Among the covariates, factors and character columns become indicators. The reference is the first level in use, for an
ordered factor too. An empty string counts as missing. Text that is nearly all distinct, or holds dates, is refused unless
it is a factor. Logical covariates and dates are numbers. A labelled column from haven is a category only if all its
values have labels, and SPSS's own missing values are missing. Rows with a missing value are set aside, with a warning.

\code{groups}, \code{weights}, \code{person_time}, \code{correlated_within}, \code{strata}, \code{unit},
\code{fixed_effects} and \code{start} are each an expression evaluated in \code{data}, a formula such as \code{~ w}, or a
column's name in quotes. Give several columns as \code{c(state, year)}, \code{c("state", "year")} or \code{~ state + year}. In the last, \code{region:year} has a level
for each pair.
}
\section{Imputed tables}{
\code{cldrf} and \code{hirano_imbens} fit each table, with one number of clusters, match the clusters, and pool the estimates by
Rubin's rules. Memberships and checks are averaged. \code{fit$imputations} lists each table's own fit, for what cannot be
pooled: \code{bootstrap}, \code{test_clusters}, \code{fitted} and \code{residuals}. A term such as \code{scale(x)} is
computed as in the first table.
}
\section{Surveys}{
A survey design gives the data, the weights, and the strata and units of its first stage. Those are taken as drawn with
replacement. Replicate weights, calibration, two phases and \code{pps} are refused, and so is a finite-population
correction where over a tenth of a stratum was sampled. A smaller one is ignored. In a subset, units that have no row
left are not counted.
}
\value{
An object of class \code{"cldrf"}, or \code{"cldrf_weights"} from \code{independence_weights}. Clusters are numbered from 1
by rising mean outcome. What has a value for each row is in the order of \code{data}, after any \code{subset}, and is
\code{NA} for a row set aside. These are read with \code{$}:
  \item{n_clusters, selection}{The number of clusters, and each number tried with its criterion.}
  \item{pooled}{The fit of all rows as one cluster, as with \code{clusters = 1}.}
  \item{labels, membership, gps}{Each row's likeliest cluster, its probability of each, and its generalised propensity
    score. With \code{fixed_effects} there is no score.}
  \item{converged, ending, n_iter, cautions}{How the fit went.}
  \item{n_dropped, call, model}{The number of rows set aside, the call, and the columns that were fitted.}
\code{units} lists each unit with its rows, its cluster and its memberships.

Independence weights have the last three, \code{n_clusters}, \code{cautions}, and:
  \item{weights}{With mean 1 in each group. If \code{groups} is a fit, a column for each of its clusters.}
  \item{criterion, ess}{The dependence that is left, and the effective sample size.}
  \item{exact}{\code{FALSE} where the weights are approximate: beyond 3,000 distinct rows in a group, or 10,000 with over
    six covariate columns.}
}
\references{
Cerqua, Di Stefano and Mattera (2024), arXiv:2409.08773.

Hirano and Imbens (2004), The propensity score with continuous treatments.

Huling, Greifer and Chen, Independence weights for causal inference with continuous treatments.
}
\seealso{
\code{\link{curves}}, \code{\link{plot.cldrf}}, \code{\link{predict.cldrf}}, \code{\link{summary.cldrf}},
\code{\link{balance}}, \code{\link{bootstrap}}, \code{\link{report}}, and \link{cldrf-package} for setting up Python.
}
\examples{
study <- simulate_study("paper-4")$data
fit <- cldrf(y ~ t | x1 + x2, study)
fit
table(fit$labels)
contrast(fit$pooled, 0, 1)

hirano_imbens(y ~ t | x1 + x2, study, groups = fit)
independence_weights(y ~ t | ., study, penalty = 1)$ess

cldrf(weight ~ Time, ChickWeight, fixed_effects = Chick, correlated_within = Chick)
}
