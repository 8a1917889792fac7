# What every estimator returns: a list that holds the Python result, and can make it again after readRDS().

new_result <- function(parts, python, class) {
  live <- list2env(list(python = python), parent = emptyenv())
  fields <- as.character(embedded()$fields(python))
  structure(c(parts, list(fields = fields, live = live)), class = c(class, "cldrf_result"))
}

has_curves <- function(x) inherits(x, c("cldrf", "cldrf_weights"))

python_of <- function(x) {
  embedded()
  live <- x$live
  if (reticulate::py_is_null_xptr(live$python)) {
    live$python <- quietly(if (is.null(x$saved)) run_estimator(x) else load_bytes(x$saved, rows_of(x)))
  }
  live$python
}

# Python's fields are fetched when first asked for, as some have a value for each row.
`[[.cldrf_result` <- function(x, i, ...) {
  if (is.numeric(i)) i <- names(x)[[i]]
  if (i == "pooled" && inherits(x, "cldrf")) return(pooled_fit(x))
  if (i == "imputations" && is_imputed(x)) return(imputation_fits(x))
  if (!i %in% .subset2(x, "fields")) return(.subset2(x, i))
  live <- .subset2(x, "live")
  if (!exists(i, live)) live[[i]] <- tidy_field(ask(x, i), i)
  live[[i]]
}

# The same call with one cluster.
pooled_fit <- function(x) {
  parts <- unclass(x)[setdiff(attr(x, "names"), c("fields", "live"))]
  parts$options$groups <- parts$options$start <- parts$names$groups <- parts$names$start <- NULL
  if (identical(parts$estimator, "fit")) parts$options$clusters <- 1
  if (!is.null(parts$call)) {
    parts$call$groups <- parts$call$start <- NULL
    if (identical(parts$estimator, "fit")) parts$call$clusters <- 1
  }
  pooled <- new_result(parts, ask(x, "pooled"), "cldrf")
  if (!is.null(parts$saved)) pooled$saved <- saved_bytes(pooled)
  pooled
}

`$.cldrf_result` <- function(x, name) x[[name]]

# So that names(), str() and with() see those fields, and not the plumbing.
names.cldrf_result <- function(x) {
  of_rows <- c("labels", "membership", "gps", "weights")
  if (is.null(x$model)) setdiff(x$fields, of_rows) else c(x$fields, "call", "model")
}

length.cldrf_result <- function(x) length(names(x))

as.list.cldrf_result <- function(x, ...) x[]

`[.cldrf_result` <- function(x, i) lapply(stats::setNames(nm = names(x))[i], function(name) x[[name]])

str.cldrf_result <- function(object, ...) utils::str(as.list(object), ...)

with.cldrf_result <- function(data, expr, ...) eval(substitute(expr), as.list(data), parent.frame())

tidy_field <- function(value, name) {
  if (name == "cautions") return(as.character(value))
  if (name %in% c("membership", "weights") && is.matrix(value)) colnames(value) <- seq_len(ncol(value))
  value
}

format.cldrf_result <- function(x, ...) ask(x, "__repr__")

print.cldrf_result <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

formula.cldrf_result <- function(x, ...) x$design$formula

nobs.cldrf_result <- function(object, ...) {
  if (has_curves(object)) ask(NULL, "r.embedded.n_rows", list(fit = object)) else object$n
}

own_rows <- function(x) {
  if (is.null(x$model)) refuse("A saved fit holds no rows, and this needs them. Give data to read_cldrf().")
  if (!is.null(x$tables)) refuse("Imputed tables differ in their rows. Give newdata, or use one of fit$imputations.")
  x$model
}
