# What a file's numbers stand for. R evaluates terms such as log(x), so it must see to codes and labels first.

# `missing` is codes for every column, or a list of them by column. SPSS's columns bring their own.
without_codes <- function(data, missing) {
  for (name in names(data)) {
    values <- data[[name]]
    codes <- c(codes_of(name, missing), attr(values, "na_values"))
    range <- attr(values, "na_range")
    if (!is.atomic(values) || !length(c(codes, range))) next
    labels <- attr(values, "labels")
    codes <- c(codes, labels[names(labels) %in% codes])
    cells <- unlabelled(values, FALSE)
    coded <- cells %in% if (is.numeric(cells)) suppressWarnings(as.double(codes)) else codes
    if (length(range)) coded <- coded | (cells >= range[1] & cells <= range[2])
    data[[name]][which(coded)] <- NA
  }
  data
}

codes_of <- function(name, missing) if (is_by_column(missing)) unlist(missing[[name]]) else unlist(missing)

is_by_column <- function(missing) is.list(missing) && rlang::is_named(missing)

is_covered <- function(names, missing) !is.null(missing) & (!is_by_column(missing) | names %in% names(missing))

# For Python, by its columns. One that was computed from a covered column is covered, and has no codes of its own.
missing_by_column <- function(columns, missing, data) {
  if (length(absent <- if (is_by_column(missing)) setdiff(names(missing), c(names(data), columns)))) {
    refuse("There is no column ", quoted(absent), ", which missing names.")
  }
  is_own <- columns %in% c(names(data), names(missing)) | columns == make.names(columns)
  sources <- function(column) tryCatch(all.vars(str2lang(column)), error = function(error) character())
  covered <- is_covered(columns, missing) | vapply(columns, function(one) any(is_covered(sources(one), missing)), NA)
  codes <- Map(function(column, is_own) as.list(if (is_own) unname(codes_of(column, missing))), columns, is_own)
  if (any(covered)) codes[covered]
}

# Codes are blanked in the data alone, so a term must not be computed from those of a variable in the workspace.
refuse_codes_outside <- function(design, data, rows) {
  computed <- Filter(is.call, c(design$roles, variables_of(design$covariates)))
  for (name in setdiff(unlist(lapply(computed, all.vars)), names(data))) {
    variable <- mget(name, environment(design$formula), ifnotfound = list(NULL), inherits = TRUE)
    if (NROW(variable[[1]]) == rows && !identical(without_codes(variable, design$missing), variable)) {
      refuse(quoted(name), " holds a code for missing, and a term is computed from it. Make it a column of data.")
    }
  }
}

is_labelled <- function(values) inherits(values, "haven_labelled")

# A column of Stata or SPSS is a category only if all its values have labels.
unlabelled <- function(values, as_category = is_labelled_throughout(values)) {
  if (!is_labelled(values)) return(values)
  cells <- as.vector(unclass(values))
  if (!as_category) return(cells)
  labels <- attr(values, "labels")
  codes <- sort(unique(c(labels, cells)))
  words <- ifelse(codes %in% labels, names(labels)[match(codes, labels)], codes)
  factor(cells, codes, ifelse(words %in% words[duplicated(words)], paste0(words, " (", codes, ")"), words))
}

is_labelled_throughout <- function(values) all(unclass(values) %in% c(attr(values, "labels"), NA, NaN))

# Python sees neither which factors were `text`, nor the `sources` that its `columns` were computed from.
refuse_misreadings <- function(text, sources, columns, missing) {
  is_numbers <- function(values) is.numeric(values) && is.null(dim(values))
  suspects <- c(text, Filter(is_numbers, sources[!is_covered(names(sources), missing)]))
  if (!length(suspects)) return()
  suspects <- list2DF(lapply(suspects, function(values) as_column(unlabelled(values, FALSE))))
  used <- if (anyNA(columns)) stats::complete.cases(columns)
  ask(NULL, "r.embedded.refuse_misreadings", list(columns = only_rows(suspects, used)))
}

# A Date counts days, a POSIXct seconds, and a difftime its own units. NULL for anything else.
clock_of <- function(values) {
  if (inherits(values, "difftime")) paste("a difftime in", units(values))
  else if (inherits(values, "Date")) "a Date"
  else if (inherits(values, "POSIXt")) "a POSIXct"
}

check_clocks <- function(clocks, data) {
  for (name in intersect(names(clocks), names(data))) {
    if (!identical(clock_of(data[[name]]), clocks[[name]]) && !all(is.na(data[[name]]))) {
      refuse(quoted(name), " must be ", clocks[[name]], ", as it was in the fit.")
    }
  }
}
