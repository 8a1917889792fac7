predict.cldrf <- function(object, newdata = NULL, doses = NULL, type = c("response", "cluster", "membership", "table"),
                          use_outcome = type != "response", ...) {
  refuse_unused(...)
  type <- match.arg(type)
  rows <- if (is.null(newdata)) own_rows(object) else recode(object, checked_data(newdata, "newdata"))
  # Blank columns, lest Python take one that differs only in case for the outcome or the dose.
  blank <- c(if (!use_outcome) object$names$outcome, setdiff(unlist(object$names[c("outcome", "dose")]), names(rows)))
  rows[unique(blank)] <- list(rep(NA_real_, nrow(rows)))
  # Membership does not depend on the dose asked for, so any will do for rows that have none.
  if (type %in% c("cluster", "membership")) doses <- curves(object)$dose[1]
  clusters <- seq_len(object$n_clusters)
  table <- if (type != "table" && !any(has_covariates(object, rows))) {
    blank_predictions(nrow(rows) * max(length(doses), 1), clusters)
  } else {
    quietly(ask(object, "predict", list(data = rows, doses = doses)))
  }
  switch(type,
    table = with_cluster_factor(table, length(clusters)),
    response = by_row(table$expected, rows, doses),
    cluster = by_row(as.integer(table$cluster), rows),
    membership = by_row(t(table[paste0("membership_", clusters)]), rows, clusters)
  )
}

has_covariates <- function(fit, rows) stats::complete.cases(rows[intersect(unlist(fit$names$covariates), names(rows))])

# Python refuses rows of which none is complete, where R's predict() gives NA.
blank_predictions <- function(n, clusters) {
  table <- data.frame(cluster = rep(NA_integer_, n))
  table[c("expected", paste0("membership_", clusters))] <- list(rep(NA_real_, n))
  table
}

# A vector, or a matrix with `headings`.
by_row <- function(values, rows, headings = NULL) {
  names <- row.names(rows)
  if (is.null(headings)) return(stats::setNames(values, names))
  matrix(values, ncol = length(headings), byrow = TRUE, dimnames = list(names, headings))
}

fitted.cldrf <- function(object, ...) {
  replace(stats::predict(object, use_outcome = TRUE), is.na(object$labels), NA)
}

residuals.cldrf <- function(object, ...) {
  outcome <- own_rows(object)[[object$names$outcome]]
  event <- ask(NULL, "r.embedded.event", list(fit = object))
  if (is.factor(outcome)) outcome <- if (is.null(event)) as.numeric(as.character(outcome)) else outcome == event
  if (!is.null(object$names$person_time)) outcome <- outcome / object$model[[object$names$person_time]]
  outcome - stats::fitted(object)
}

predict.cldrf_weights <- function(object, newdata = NULL, doses = NULL, ...) {
  refuse_unused(...)
  rows <- without_codes(checked_data(newdata, "newdata"), object$design$missing)
  if (is.null(doses)) doses <- recode_roles(object, rows)[[object$names$dose]]
  if (is.null(doses)) refuse("Give doses, or newdata with the dose ", quoted(object$names$dose), ".")
  distinct <- unique(doses[!is.na(doses)])
  estimates <- matrix(curves(object, distinct)$estimate, length(distinct))[match(doses, distinct), , drop = FALSE]
  if (ncol(estimates) == 1) estimates[, 1] else `colnames<-`(estimates, seq_len(ncol(estimates)))
}
