cldrf <- function(formula, data = NULL, clusters = "auto", groups = NULL, method = "mixture", terms = NULL,
                  dose_model = "normal", trim = NULL, weights = NULL, correlated_within = NULL, start = NULL,
                  subset = NULL, max_iter = 200, tol = NULL, seed = 0, threads = NULL, link = "auto",
                  adjust = "flexible", unit = NULL, fixed_effects = NULL, strata = NULL, person_time = NULL,
                  missing = NULL) {
  options <- mget(c(
    "clusters", "method", "terms", "link", "adjust", "dose_model", "trim", "max_iter", "tol", "seed", "threads",
    "missing"
  ))
  if (inherits(adjust, "python.builtin.object")) options$adjust <- pickled(adjust)
  extras <- rlang::enquos(
    groups = groups, weights = weights, correlated_within = correlated_within, strata = strata, unit = unit,
    fixed_effects = fixed_effects, start = start, person_time = person_time
  )
  fit <- estimate("fit", "cldrf", match.call(), formula, data, extras, rlang::enquo(subset), options)
  if (can_be_restored(fit)) fit$saved <- saved_bytes(fit)
  fit
}

hirano_imbens <- function(formula, data = NULL, terms = NULL, dose_model = "normal", groups = NULL, trim = NULL,
                          weights = NULL, correlated_within = NULL, subset = NULL, threads = NULL, strata = NULL,
                          missing = NULL) {
  options <- mget(c("terms", "dose_model", "trim", "threads", "missing"))
  extras <- rlang::enquos(groups = groups, weights = weights, correlated_within = correlated_within, strata = strata)
  estimate("hirano_imbens", "cldrf", match.call(), formula, data, extras, rlang::enquo(subset), options)
}

independence_weights <- function(formula, data = NULL, penalty = 0, groups = NULL, trim = NULL, weights = NULL,
                                 correlated_within = NULL, subset = NULL, seed = 0, threads = NULL, span = NULL,
                                 missing = NULL) {
  options <- mget(c("penalty", "span", "trim", "seed", "threads", "missing"))
  extras <- rlang::enquos(groups = groups, weights = weights, correlated_within = correlated_within)
  estimate("independence_weights", "cldrf_weights", match.call(), formula, data, extras, rlang::enquo(subset), options)
}

simulate_study <- function(name, n = 800, seed = 0) {
  study <- ask(NULL, "simulate", list(name = name, n = n, seed = seed))
  list(data = study$data, labels = study$labels, curves = lapply(study$curves, as_function))
}

bike_rentals <- function() utils::read.csv(ask(NULL, "r.embedded.bikes"))

as_function <- function(polynomial) {
  coefficients <- as.vector(polynomial$coef)
  rm(polynomial)
  function(dose) drop(outer(dose, seq_along(coefficients) - 1, `^`) %*% coefficients)
}
