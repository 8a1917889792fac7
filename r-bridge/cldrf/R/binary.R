# A yes/no treatment.

ate <- function(formula, data = NULL, method = "aipw", propensity_covariates = NULL, trim = NULL, estimand = "ate",
                treated = NULL, weights = NULL, correlated_within = NULL, subset = NULL, level = 0.95, seed = 0,
                threads = NULL, missing = NULL) {
  options <- mget(c("method", "trim", "estimand", "treated", "level", "seed", "threads", "missing"))
  extras <- rlang::enquos(weights = weights, correlated_within = correlated_within)
  call <- spelt_out(match.call(), list(propensity_covariates = propensity_covariates))
  subset <- rlang::enquo(subset)
  read <- function(formula) read_call("binary.ate", call, formula, data, extras, subset, options, "treatment")
  parts <- read(formula)
  if (!is.null(propensity_covariates)) {
    scored <- read(with_covariates(parts$design$formula, propensity_covariates))
    parts$model <- with_columns(parts$model, scored$model)
    parts$options$missing <- missing_by_column(names(parts$model), missing, checked_data(data))
    parts$names$propensity_covariates <- scored$names$covariates
  }
  binary_result(parts, "cldrf_ate")
}

with_covariates <- function(formula, covariates) {
  if (!inherits(covariates, "formula") || length(covariates) != 2) {
    refuse("propensity_covariates must be a formula with one side, as in ~ age + region.")
  }
  formula[[3]] <- call("|", formula_sides(formula[[3]])[[1]], covariates[[2]])
  formula
}

gp_matching <- function(formula, data = NULL, treated = NULL, subset = NULL, draws = 4000, level = 0.95, seed = 0,
                        threads = NULL, missing = NULL) {
  options <- mget(c("treated", "draws", "level", "seed", "threads", "missing"))
  subset <- rlang::enquo(subset)
  parts <- read_call("binary.gp_matching", match.call(), formula, data, list(), subset, options, "treatment")
  binary_result(parts, "cldrf_matching")
}

three_stage <- function(formula, data = NULL, clusters = 2, treated = NULL, weights = NULL, correlated_within = NULL,
                        subset = NULL, level = 0.95, seed = 0, threads = NULL, missing = NULL) {
  options <- mget(c("clusters", "treated", "level", "seed", "threads", "missing"))
  extras <- rlang::enquos(weights = weights, correlated_within = correlated_within)
  subset <- rlang::enquo(subset)
  parts <- read_call("binary.three_stage", match.call(), formula, data, extras, subset, options, "treatment")
  names(parts$names)[names(parts$names) == "covariates"] <- "features"
  binary_result(parts, "cldrf_stages")
}

# As in glm(), a factor's second level is the treated. The alphabet may have put it there, hence the warning.
binary_result <- function(parts, class) {
  arms <- if (parts$design$has_factor_arms) levels(droplevels(parts$model[[parts$names$treatment]]))
  if (is.null(parts$options$treated) && length(arms) == 2 && !embedded()$is_plain_pair(arms)) {
    parts$options$treated <- arms[2]
    warn(TRUE, "Took ", quoted(arms[2]), ", the factor's second level, as treated. Give treated to say which is.")
  }
  solved(parts, c(class, "cldrf_binary"))
}

posterior <- function(x, ...) if (is_foreign(x, ...)) hand_on("posterior") else answer(x, "posterior")

convergence <- function(x, ...) if (is_foreign(x, ...)) hand_on("convergence") else answer(x, "convergence")

bootstrap.cldrf_ate <- function(x, draws = 1000, seed = 0, ...) {
  refuse_unused(...)
  answer(x, "bootstrap", list(draws = draws, seed = seed))
}

as.data.frame.cldrf_binary <- function(x, row.names = NULL, optional = FALSE, ...) {
  columns <- intersect(c("estimate", "se", "lower", "upper", "p_value"), x$fields)
  as.data.frame(if (length(columns)) x[columns] else x$effects, row.names = row.names)
}

coef.cldrf_binary <- function(object, ...) {
  effects <- as.data.frame(object)
  stats::setNames(effects$estimate, if (is.null(effects$cluster)) object$names$treatment else effects$cluster)
}

confint.cldrf_binary <- function(object, parm, level = object$level, ...) {
  check_level(object, level)
  interval_matrix(as.data.frame(object), names(stats::coef(object)), level)[parm, , drop = FALSE]
}

check_level <- function(x, level) {
  if (!identical(level, x$level)) refuse("The fit set the level. Use update(object, level = ", level, ").")
}

vcov.cldrf_binary <- function(object, ...) {
  refuse_unused(...)
  names <- names(stats::coef(object))
  matrix(if (is.null(object$se)) object$covariance else object$se^2, length(names), dimnames = list(names, names))
}

summary.cldrf_binary <- function(object, ...) {
  refuse_unused(...)
  tables <- switch(class(object)[1],
    cldrf_ate = list(overlap = overlap(object), balance = balance(object)),
    cldrf_matching = list(convergence = convergence(object)),
    cldrf_stages = list(selection = object$selection, profiles = profiles(object))
  )
  new_summary(object, tables)
}

plot.cldrf_binary <- function(x, kind = NULL, dpi = 200, ...) {
  refuse_unused(...)
  kinds <- switch(class(x)[1], cldrf_ate = c("overlap", "balance"), cldrf_matching = "draws", cldrf_stages = "effects")
  plot_figure(x, match.arg(kind, kinds), dpi = dpi)
}
