write_cldrf <- function(x, file) {
  if (!has_curves(x)) refuse("Only a result with curves has a file format. Use saveRDS().")
  ask(x, "save", list(path = as_path(file)))
  invisible(file)
}

read_cldrf <- function(file, data = NULL, formula = NULL, missing = NULL) {
  python <- ask(NULL, "load", list(path = as_path(file)))
  parts <- list(names = embedded()$columns(python), saved = file_bytes(file))
  if (!is.null(formula) && is.null(data)) refuse("A formula needs the data of the fit, to learn its terms from.")
  tables <- imputed_tables(data)
  if (!is.null(data <- checked_data(if (length(tables)) tables[[1]] else data))) {
    if (!is.null(formula)) {
      design <- c(new_design(formula, data, rlang::quos(person_time = NULL)), list(missing = missing))
      parts$design <- read_rows(design, without_codes(data, missing))$design
    }
    parts$model <- recode(parts, data)
    parts$tables <- if (length(tables)) rows_for(parts, tables)
    python <- load_bytes(parts$saved, rows_of(parts))
  }
  new_result(parts, python, if (reticulate::py_has_attr(python, "criterion")) "cldrf_weights" else "cldrf")
}

as_path <- function(file) {
  if (!rlang::is_string(file)) refuse("A file must be given as one path.")
  path.expand(file)
}

file_bytes <- function(file) readBin(file, "raw", file.size(file))

# The bytes that `write` puts in a file, and what `read` makes of them.
written <- function(write) {
  file <- withr::local_tempfile()
  write(file)
  file_bytes(file)
}

read_back <- function(bytes, read) {
  file <- withr::local_tempfile()
  writeBin(bytes, file)
  read(file)
}

# The paper's partition, an earlier fit's memberships and a learner belong to the rows, so a saved fit lacks them.
can_be_restored <- function(fit) {
  options <- fit$options
  has_learner <- !rlang::is_string(options$adjust, c("flexible", "linear"))
  identical(options$method, "mixture") && is.null(options$groups) && !has_learner
}

saved_bytes <- function(fit) written(function(file) ask(NULL, "r.embedded.keep", list(fit = fit, path = file)))

load_bytes <- function(bytes, rows) read_back(bytes, function(file) ask(NULL, "load", list(path = file, data = rows)))

# So that a Python regressor outlives saveRDS().
pickled <- function(object) {
  structure(written(function(file) reticulate::py_save_object(object, file)), class = "cldrf_pickle")
}

unpickled <- function(bytes) read_back(unclass(bytes), reticulate::py_load_object)
