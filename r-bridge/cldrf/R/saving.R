write_cldrf <- function(x, file) {
  if (!has_curves(x)) refuse("Only a result with curves has a file format. Use saveRDS().")
  ask(x, "save", list(path = as_path(file)))
  invisible(file)
}

read_cldrf <- function(file, data = NULL, formula = NULL) {
  python <- ask(NULL, "load", list(path = as_path(file)))
  parts <- list(names = embedded()$columns(python), saved = file_bytes(file))
  if (!is.null(formula) && is.null(data)) refuse("A formula needs the data of the fit, to learn its terms from.")
  if (!is.null(data <- checked_data(data))) {
    if (!is.null(formula)) parts$design <- read_rows(new_design(formula, data), data)$design
    parts$model <- recode(parts, data)
    python <- load_bytes(parts$saved, parts$model)
  }
  new_result(parts, python, if (reticulate::py_has_attr(python, "criterion")) "cldrf_weights" else "cldrf")
}

as_path <- function(file) {
  if (!rlang::is_string(file)) refuse("A file must be given as one path.")
  path.expand(file)
}

file_bytes <- function(file) readBin(file, "raw", file.size(file))

saved_bytes <- function(fit) {
  file <- tempfile()
  on.exit(unlink(file))
  file_bytes(write_cldrf(fit, file))
}

load_bytes <- function(bytes, rows) {
  file <- tempfile()
  on.exit(unlink(file))
  writeBin(bytes, file)
  ask(NULL, "load", list(path = file, data = rows))
}
