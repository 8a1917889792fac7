# A mids from mice, or a list of imputed tables, as the data. Python pools the fits.

# NULL for anything else.
imputed_tables <- function(data) {
  if (inherits(data, "mids")) data <- mice::complete(data, "all")
  if (is.list(data) && !is.data.frame(data) && length(data) && all(vapply(data, is.data.frame, NA))) {
    lapply(unname(unclass(data)), checked_data)
  }
}

# What terms such as scale(x) learnt from the `first` table holds for all, so that their estimates mean the same.
read_imputed <- function(first, others, extras, subset) {
  c(list(first$columns), lapply(others, function(table) {
    table <- without_codes(table, first$design$missing)
    columns <- read_rows(first$design, table, extras, rlang::eval_tidy(subset, table))$columns
    `names<-`(columns, replace(names(columns), 1:2, names(first$columns)[1:2]))
  }))
}

# Each table's own fit. Its call has no table to name, so it cannot be updated.
imputation_fits <- function(x) {
  fits <- ask(x, "imputations")
  parts <- unclass(x)[setdiff(attr(x, "names"), c("fields", "live", "call", "saved", "model", "tables"))]
  if (identical(parts$estimator, "fit")) parts$options$clusters <- x$n_clusters
  lapply(seq_along(fits), function(place) {
    one <- new_result(c(parts, list(model = x$tables[[place]])), fits[[place]], "cldrf")
    if (can_be_restored(one)) one$saved <- saved_bytes(one)
    one
  })
}

is_imputed <- function(x) reticulate::py_has_attr(python_of(x), "imputations")

# As Python takes them.
rows_of <- function(x) if (is.null(x$tables)) x$model else x$tables
