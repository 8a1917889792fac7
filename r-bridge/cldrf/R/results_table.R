# Fits side by side. The table is kept as its text, from which Python writes any format.

results_table <- function(fits, doses = NULL, scale = "difference", level = 0.95, digits = 3) {
  if (inherits(fits, "cldrf_result")) fits <- list(fits)
  if (!is.list(fits) || !length(fits) || !all(vapply(fits, has_curves, NA))) {
    refuse("fits must be a list of results with curves, as in list(Plain = plain, Flexible = flexible).")
  }
  names(fits) <- ifelse(nzchar(rlang::names2(fits)), rlang::names2(fits), paste0("(", seq_along(fits), ")"))
  if (anyDuplicated(names(fits))) refuse("Each of the fits needs a name of its own.")
  table <- ask(NULL, "table", list(fits = fits, doses = doses, scale = scale, level = level, digits = digits))
  structure(table, class = c("cldrf_table", class(table)))
}

write_results <- function(x, file) {
  if (!inherits(x, "cldrf_table")) refuse("x must be a table from results_table().")
  format <- c(tex = "latex", html = "html", htm = "html", docx = "docx")[tolower(sub(".*[.]", "", as_path(file)))]
  if (is.na(format)) refuse("The file's name must end in .tex, .html or .docx.")
  rendered(x, format, as_path(file))
  invisible(file)
}

toLatex.cldrf_table <- function(object, ...) structure(strsplit(rendered(object, "latex"), "\n")[[1]], class = "Latex")

as.data.frame.cldrf_table <- function(x, row.names = NULL, optional = FALSE, ...) {
  cells <- as.data.frame(do.call(rbind, c(x$estimates, x$facts)), row.names = row.names)
  stats::setNames(cells, c("term", x$headings[-1]))
}

rendered <- function(x, format, path = NULL) {
  ask(NULL, "r.embedded.rendered", list(parts = unclass(x), format = format, path = path))
}
