# The tables in broom's words, which modelsummary reads too.

broom_names <- c(
  se = "std.error", lower = "conf.low", upper = "conf.high", p_value = "p.value", band_lower = "band.low",
  band_upper = "band.high"
)

tidy.cldrf_weights <- tidy.cldrf <- function(x, what = c("effects", "curves", "slopes", "coefficients"), doses = NULL,
                                             conf.int = TRUE, conf.level = 0.95, ...) {
  table <- switch(match.arg(what),
    effects = with_terms(average_slope(x, level = conf.level), x$names$dose),
    curves = curves(x, doses, conf.level),
    slopes = slopes(x, doses, conf.level),
    coefficients = stats::coef(x, conf.level)
  )
  in_broom_words(table, conf.int)
}

tidy.cldrf_binary <- function(x, conf.int = TRUE, conf.level = x$level, ...) {
  if (conf.int) check_level(x, conf.level)
  in_broom_words(with_terms(as.data.frame(x), x$names$treatment), conf.int)
}

# A table of models matches its lines by their terms, so each cluster needs its own.
with_terms <- function(table, name) {
  whose <- if (is.null(table$group)) paste("cluster", table$cluster) else table$group
  data.frame(term = if (nrow(table) > 1) paste0(name, " (", whose, ")") else name, table)
}

in_broom_words <- function(table, conf.int) {
  if (!conf.int) table[c("lower", "upper", "band_lower", "band_upper")] <- NULL
  if (!is.null(table$p_value)) table$statistic <- table$estimate / table$se
  known <- names(table) %in% names(broom_names)
  names(table)[known] <- broom_names[names(table)[known]]
  table
}

glance.cldrf_result <- function(x, ...) {
  list2DF(c(list(nobs = stats::nobs(x)), x[intersect(c("n_dropped", "n_clusters", "converged"), x$fields)]))
}

augment.cldrf <- function(x, data = NULL, newdata = NULL, ...) {
  refuse_unused(...)
  if (is.null(newdata)) {
    data <- if (is.null(data)) own_rows(x) else checked_rows(x, data)
    added <- list(.fitted = stats::fitted(x), .resid = stats::residuals(x), .cluster = x$labels)
    membership <- x$membership
  } else {
    data <- newdata
    added <- list(.fitted = stats::predict(x, newdata), .cluster = stats::predict(x, newdata, type = "cluster"))
    membership <- stats::predict(x, newdata, type = "membership")
  }
  added$.cluster <- factor(added$.cluster, seq_len(x$n_clusters))
  with_columns(data, lapply(c(added, by_column(membership, ".membership")), unname))
}

augment.cldrf_weights <- function(x, data = NULL, ...) {
  refuse_unused(...)
  weights <- stats::weights(x)
  added <- if (is.matrix(weights)) by_column(weights, ".weight") else list(.weight = weights)
  with_columns(if (is.null(data)) own_rows(x) else checked_rows(x, data), added)
}

by_column <- function(matrix, prefix) {
  columns <- seq_len(ncol(matrix))
  stats::setNames(lapply(columns, function(column) matrix[, column]), paste0(prefix, "_", columns))
}

# Results are joined to the data by position, which a sorted table would undo without a sign.
checked_rows <- function(x, data) {
  roles <- unlist(x$names[c("outcome", "dose")])
  given <- lapply(recode(x, checked_data(data))[roles], as.vector)
  if (!isTRUE(all.equal(given, lapply(own_rows(x)[roles], as.vector)))) {
    refuse("data must be the rows that were fitted, in their order and after any subset. Give others as newdata.")
  }
  data
}
