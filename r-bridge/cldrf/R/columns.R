# From a design and data to the plain columns, numbers and factors, that Python reads.

# The roles that are numbers, where the others are labels.
amounts <- c("outcome", "dose", "weights", "person_time")

# Gives the `columns`, the `names` of those in each role, and the `design` with what it learnt from the data.
read_rows <- function(design, data, extras = list(), subset = NULL) {
  if (!is.null(design$offset)) extras$person_time <- design$offset
  values <- lapply(design$roles, eval, data, environment(design$formula))
  given <- Filter(Negate(is.null), Map(read_extra, extras, names(extras), MoreArgs = list(data = data)))
  terms <- c(design$roles, lapply(given, `[[`, "term"))
  names <- Map(name_of, terms, names(terms))
  roles <- Map(as_role, c(values, lapply(given, `[[`, "value")), names, names(names))
  frame <- covariate_frame(design$covariates, data)
  flags <- if (is.logical(subset) && length(subset) > 1) list(subset = subset)
  check_lengths(c(stats::setNames(roles, names), frame, flags))
  refuse_codes_outside(design, data, length(roles$outcome))
  design <- with_what_was_learnt(design, values, terms, frame, data)
  rows <- if (is.data.frame(data) && nrow(data) == length(roles$outcome)) data else list2DF(roles)
  columns <- structure(stats::setNames(roles, names), class = "data.frame", row.names = .row_names_info(rows, 0))
  kept <- if (is.logical(subset)) which(rep_len(subset, nrow(columns))) else subset
  columns <- only_rows(columns, kept)
  is_text <- vapply(frame, is.character, NA)
  frame <- only_rows(frame, kept)
  frame[] <- lapply(lapply(frame, unlabelled), without_unused_levels)
  design$levels <- lapply(Filter(is.factor, frame), levels)
  covariates <- covariate_columns(frame, design$covariates)
  columns <- with_columns(stats::setNames(columns, unlist(names))[!duplicated(unlist(names))], covariates)
  numbers <- c(terms[names(terms) %in% amounts], variables_of(design$covariates)[vapply(frame, is.numeric, NA)])
  sources <- columns_in(numbers, data[setdiff(names(data), names(columns))])
  refuse_misreadings(frame[is_text], only_rows(sources, kept), columns, design$missing)
  list(columns = columns, names = c(names, list(covariates = as.list(names(covariates)))), design = design)
}

# So that new rows can be coded alike.
with_what_was_learnt <- function(design, values, terms, frame, data) {
  design$roles <- Map(stats::makepredictcall, values, design$roles)
  design$covariates <- attr(frame, "terms")
  design$has_factor_arms <- is.factor(values$treatment)
  design$groups <- if (is.language(terms$groups)) terms$groups
  design$ids <- Filter(is.language, terms[is_id(names(terms)) | names(terms) == "person_time"])
  design$clocks <- Filter(Negate(is.null), lapply(columns_in(c(terms, design$covariates), data), clock_of))
  design
}

only_rows <- function(frame, kept) if (is.null(kept) || !length(frame)) frame else frame[kept, , drop = FALSE]

columns_in <- function(terms, data) data[intersect(unlist(lapply(terms, all.vars)), names(data))]

with_columns <- function(frame, columns) {
  for (name in names(columns)) frame[[name]] <- columns[[name]]
  frame
}

# A column's name may be given as text.
read_extra <- function(quosure, role, data) {
  value <- rlang::eval_tidy(quosure, data)
  if (is.null(value)) return(NULL)
  if (!rlang::is_string(value)) return(list(term = rlang::quo_get_expr(quosure), value = value))
  if (!value %in% names(data)) refuse("There is no column ", quoted(value), " for ", role, ".")
  list(term = as.name(value), value = data[[value]])
}

as_role <- function(values, name, role) {
  if (is.function(values)) refuse("There is no column ", quoted(name), " for the ", role, ".")
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (!is.atomic(values) || is.null(values) || NCOL(values) != 1) {
    refuse("The ", role, " ", quoted(name), " must be one column of values.")
  }
  if (is_labelled(values)) values <- unlabelled(values, reads_labels(values, role))
  if (role %in% c("outcome", "treatment")) return(as_column(values))
  # As numbers, dates would lose their names, and 64-bit IDs round into each other.
  is_named <- is.logical(values) || inherits(values, c("Date", "POSIXct", "integer64"))
  if (!role %in% amounts) return(as_column(if (is_named) as.character(values) else values))
  if (is.factor(values) || is.character(values)) {
    refuse("The ", role, " ", quoted(name), " must be numeric, and is a ", class(values)[1], ". Convert it to numbers.")
  }
  as_column(values)
}

reads_labels <- function(values, role) {
  if (!role %in% c(amounts, "treatment")) return(is_labelled_throughout(values))
  two <- setdiff(unclass(values), NA)
  role %in% c("outcome", "treatment") && length(two) == 2 && !setequal(two, 0:1) && is_labelled_throughout(values)
}

as_column <- function(values) {
  if (is.complex(values)) refuse("A column holds complex numbers. Convert it to real ones.")
  if (is.character(values)) factor(values) else if (is.factor(values)) values else as.double(values)
}

check_lengths <- function(columns) {
  rows <- vapply(columns, NROW, 1)
  if (odd <- match(TRUE, rows != rows[1], 0)) {
    refuse(
      quoted(names(rows)[odd]), " has ", rows[odd], " rows, but ", quoted(names(rows)[1]), " has ", rows[1],
      ". Give one value for each row."
    )
  }
}

variables_of <- function(terms) as.list(attr(terms, "variables"))[-1]

covariate_frame <- function(terms, data) {
  stats::model.frame(terms, data, na.action = stats::na.pass)
}

without_unused_levels <- function(values) {
  if (is.character(values)) return(factor(values))
  if (is.factor(values) && !all(tabulate(values, nlevels(values)))) droplevels(values) else values
}

# A factor on its own stays one column, which the core reads as indicators without making them.
covariate_columns <- function(frame, terms) {
  if (!length(frame)) return(list())
  is_main <- attr(terms, "order") == 1
  alone <- frame[rowSums(attr(terms, "factors")[, is_main, drop = FALSE]) > 0]
  columns <- do.call(c, unname(Map(split_matrix, alone, names(alone))))
  c(columns, if (!all(is_main)) interaction_columns(frame, terms, which(!is_main)))
}

split_matrix <- function(values, name) {
  if (NCOL(values) == 1) return(stats::setNames(list(as_column(values)), name))
  parts <- lapply(seq_len(ncol(values)), function(column) as_column(values[, column]))
  stats::setNames(parts, make.unique(paste0(name, colnames(values, do.NULL = FALSE, prefix = ""))))
}

interaction_columns <- function(frame, terms, wanted) {
  contrasts <- lapply(Filter(is.factor, frame), function(column) "contr.treatment")
  matrix <- stats::model.matrix(terms, frame, if (length(contrasts)) contrasts)
  chosen <- which(attr(matrix, "assign") %in% wanted)
  stats::setNames(lapply(chosen, function(column) unname(matrix[, column])), colnames(matrix)[chosen])
}

checked_data <- function(data, name = "data") {
  if (is_survey(data)) data <- data$variables
  is_columns <- is.list(data) && !is.data.frame(data) && !any(vapply(data, is.list, NA))
  if (is.matrix(data) || is_columns) data <- as.data.frame(data, optional = TRUE)
  if (!is.null(data) && !is.data.frame(data)) refuse(name, " must be a data frame, not a ", class(data)[1], ".")
  # A data.table or an sf table has its own rules for `[`.
  if (!is.null(data)) class(data) <- "data.frame"
  data
}
