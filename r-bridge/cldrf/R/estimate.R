# From an estimator's call to its result. `estimator` is its name in Python.

estimate <- function(estimator, class, call, formula, data, extras, subset, options) {
  solved(read_call(estimator, call, formula, data, extras, subset, options), class)
}

solved <- function(parts, class) new_result(parts, run_estimator(parts), class)

read_call <- function(estimator, call, formula, data, extras, subset, options, dose = "dose") {
  if (is.data.frame(formula)) refuse("The formula comes first. After a pipe, name it: formula = outcome ~ ", dose, ".")
  if (is_survey(data)) {
    survey <- read_survey(data, extras, name_in_r(estimator))
    data <- survey$data
    extras[names(survey$extras)] <- survey$extras
  }
  if (length(tables <- imputed_tables(data))) {
    if (!estimator %in% c("fit", "hirano_imbens")) refuse("Only cldrf() and hirano_imbens() pool imputed tables.")
    data <- tables[[1]]
  }
  missing <- options$missing
  data <- without_codes(checked_data(data), missing)
  if (!is.null(extras$groups) && inherits(earlier <- rlang::eval_tidy(extras$groups, data), "cldrf_result")) {
    if (!inherits(earlier, "cldrf")) refuse("groups must be a column, or a fit from cldrf().")
    options$groups <- earlier
    extras$groups <- NULL
  }
  variables <- Filter(function(one) rlang::quo_is_symbol(one) && !rlang::as_name(one) %in% names(data), extras)
  call <- spelt_out(call, c(list(formula = formula), options, lapply(variables, rlang::eval_tidy)))
  extras <- with_one_column_each(extras, data)
  design <- c(new_design(formula, data, extras, dose), list(missing = missing))
  rows <- read_rows(design, data, extras, rlang::eval_tidy(subset, data))
  options$missing <- missing_by_column(names(rows$columns), missing, data)
  if (is.function(call[[1]])) call[[1]] <- as.name(name_in_r(estimator))
  list(
    call = call, estimator = estimator, model = rows$columns, names = rows$names, design = rows$design,
    options = options, tables = if (length(tables)) read_imputed(rows, tables[-1], extras, subset)
  )
}

name_in_r <- function(estimator) if (is.null(estimator) || estimator == "fit") "cldrf" else sub(".*[.]", "", estimator)

run_estimator <- function(parts) {
  ask(NULL, parts$estimator, c(list(data = rows_of(parts)), by_option(parts$names), parts$options))
}

# A reader of the report cannot look into the variables that held the formula or an option.
spelt_out <- function(call, values) {
  for (name in intersect(names(call), names(values))) {
    value <- values[[name]]
    is_short <- is.vector(value) && is.atomic(value) && length(value) %in% 1:10
    if (is.language(call[[name]]) && (is_short || inherits(value, "formula"))) call[[name]] <- value
  }
  call
}
