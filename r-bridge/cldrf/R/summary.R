new_summary <- function(x, tables) {
  structure(c(list(call = x$call, text = format(x)), tables), class = "summary.cldrf_result")
}

summary.cldrf <- function(object, level = 0.95, ...) {
  refuse_unused(...)
  tables <- list(selection = object$selection, coefficients = stats::coef(object, level))
  new_summary(object, c(tables, if (!is.null(object$model)) list(overlap = overlap(object), balance = balance(object))))
}

summary.cldrf_weights <- function(object, ...) {
  refuse_unused(...)
  new_summary(object, if (!is.null(object$model)) list(balance = balance(object)))
}

print.summary.cldrf_result <- function(x, digits = 3, ...) {
  if (!is.null(x$call)) cat("Call:\n", code_of(x$call), "\n\n", sep = "")
  writeLines(x$text)
  for (name in names(Filter(function(part) is.data.frame(part) && nrow(part), unclass(x)))) {
    cat("\n", sub("^(.)", "\\U\\1", name, perl = TRUE), ":\n", sep = "")
    print(each_to_digits(x[[name]], digits), row.names = FALSE, ...)
  }
  invisible(x)
}

# One column may hold coefficients of every size, which a common format would show as powers of ten.
each_to_digits <- function(table, digits) {
  table[] <- lapply(table, function(x) if (is.double(x)) vapply(x, format, "", digits = digits) else x)
  table
}

# do.call() puts the data themselves in the call, and a report must hold none.
code_of <- function(call) {
  for (name in names(call)[-1]) {
    value <- call[[name]]
    if (!is.language(value) && (is.list(value) || length(value) > 20)) call[[name]] <- as.name(name)
  }
  paste(trimws(deparse(call, 80), "right"), collapse = "\n")
}
