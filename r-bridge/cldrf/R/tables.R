curves <- function(x, doses = NULL, level = 0.95, ...) {
  if (is_foreign(x, ...)) return(hand_on("curves"))
  answer(x, "curves", list(doses = doses, level = level))
}

slopes <- function(x, doses = NULL, level = 0.95, ...) {
  if (is_foreign(x, ...)) return(hand_on("slopes"))
  answer(x, "slopes", list(doses = doses, level = level))
}

contrast <- function(x, a, b, level = 0.95, scale = "difference", ...) {
  if (is_foreign(x, ...)) return(hand_on("contrast"))
  if (!length(a) || !length(b)) refuse("a must be one dose, and b one or more.")
  answer(x, "contrast", list(a = a, b = b, level = level, scale = scale))
}

average_slope <- function(x, by = NULL, at = NULL, level = 0.95, data = NULL) {
  answer(x, "average_slope", list(by = covariate_name(by), at = at, level = level), data)
}

covariate_name <- function(by) if (inherits(by, "formula")) name_of(by[[length(by)]]) else by

sensitivity <- function(x, times = 1, doses = NULL, level = 0.95, data = NULL, ...) {
  if (is_foreign(x, ...)) return(hand_on("sensitivity"))
  answer(x, "sensitivity", list(times = times, doses = doses, level = level), data)
}

compare <- function(x, first, second, doses = NULL, level = 0.95, ...) {
  if (is_foreign(x, ...)) return(hand_on("compare"))
  check_has(x, "compare")
  if (length(first) != 1 || length(second) != 1) refuse("first and second must each be one cluster or group.")
  ask(NULL, "r.embedded.compare", list(fit = x, first = first, second = second, doses = doses, level = level))
}

test_clusters <- function(x, draws = 199, seed = 0, data = NULL) {
  answer(x, "test_clusters", list(draws = draws, seed = seed), data)
}

bootstrap <- function(x, ...) {
  if (is_foreign(x)) return(hand_on("bootstrap"))
  check_has(x, "bootstrap")
  UseMethod("bootstrap")
}

bootstrap.cldrf <- function(x, draws = 200, doses = NULL, level = 0.95, seed = 0, data = NULL, ...) {
  refuse_unused(...)
  answer(x, "bootstrap", list(draws = draws, doses = doses, level = level, seed = seed), data)
}

bootstrap.cldrf_weights <- bootstrap.cldrf

balance <- function(x, data = NULL, ...) {
  if (is_foreign(x, ...)) hand_on("balance") else answer(x, "balance", data = data)
}

overlap <- function(x, data = NULL, ...) {
  if (is_foreign(x, ...)) hand_on("overlap") else answer(x, "overlap", data = data)
}

profiles <- function(x, data = NULL, ...) {
  if (is_foreign(x, ...)) hand_on("profiles") else answer(x, "profiles", data = data)
}

report <- function(x, file, baselines = NULL, boundaries = NULL, regions = NULL, key = NULL, data = NULL, ...) {
  if (is_foreign(x, ...)) return(hand_on("report"))
  check_has(x, "report")
  arguments <- list(path = as_path(file), baselines = checked_baselines(baselines), data = rows_for(x, data))
  code <- if (!is.null(x$call)) paste0("library(cldrf)\n\nfit <- ", code_of(x$call))
  ask(x, "report", c(arguments, map_options(boundaries, regions, key)), code)
  invisible(file)
}

answer <- function(x, name, arguments = list(), data = NULL) {
  check_has(x, name)
  if (!is.null(data) && !has_curves(x)) refuse("This result keeps its own rows. Leave out data.")
  ask(x, name, c(arguments, list(data = rows_for(x, data))))
}

check_has <- function(x, name) {
  if (!inherits(x, "cldrf_result")) refuse(name, "() needs a result of this package, not a ", class(x)[1], ".")
  if (!reticulate::py_has_attr(python_of(x), name)) {
    refuse("A result of ", name_in_r(x$estimator), "() has no ", name, "().")
  }
}

print.cldrf_record <- function(x, ...) {
  writeLines(attr(x, "text"))
  invisible(x)
}

as.data.frame.cldrf <- function(x, row.names = NULL, optional = FALSE, doses = NULL, level = 0.95, ...) {
  as.data.frame(curves(x, doses, level), row.names = row.names)
}

as.data.frame.cldrf_weights <- as.data.frame.cldrf

coef.cldrf <- function(object, level = 0.95, ...) {
  refuse_unused(...)
  answer(object, "coefficients", list(level = level))
}

coef.cldrf_weights <- function(object, ...) {
  refuse("Independence weights give a local curve, which has no coefficients. Use slopes() or weights().")
}

confint.cldrf <- function(object, parm, level = 0.95, ...) {
  table <- stats::coef(object, level, ...)
  if (!missing(parm)) table <- table[if (is.character(parm)) table$term %in% parm else parm, ]
  interval_matrix(table, paste(table$cluster, table$model, table$term), level)
}

vcov.cldrf_weights <- vcov.cldrf <- function(object, doses = NULL, ...) {
  refuse_unused(...)
  lines <- curves(object, doses)
  names <- paste0(lines$cluster, ": ", signif(lines$dose, 7))
  `dimnames<-`(as.matrix(answer(object, "covariance", list(doses = doses))), list(names, names))
}

interval_matrix <- function(table, names, level) {
  ends <- paste(format(50 + c(-50, 50) * level, trim = TRUE), "%")
  matrix(c(table$lower, table$upper), ncol = 2, dimnames = list(names, ends))
}

labels.cldrf <- function(object, ...) object$labels

units.cldrf <- function(x) answer(x, "units")

labels.cldrf_stages <- labels.cldrf

weights.cldrf_weights <- function(object, ...) object$weights
