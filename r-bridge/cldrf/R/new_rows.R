# Other data, coded as a fit's own were.

recode <- function(fit, data) {
  data <- without_codes(data, fit$design$missing)
  check_clocks(fit$design$clocks, data)
  columns <- data[intersect(unlist(fit$names), names(data))]
  columns[] <- lapply(lapply(columns, unlabelled), as_column)
  if (is.null(fit$design)) return(columns)
  with_columns(columns, c(recode_roles(fit, data), recode_covariates(fit$design, data)))
}

# An outcome, a dose, groups or IDs that the data lack are left out, never sought in the workspace.
recode_roles <- function(fit, data) {
  design <- fit$design
  has_columns <- function(term) {
    needed <- intersect(all.vars(term), if (length(design$from_data)) design$from_data else names(data))
    length(needed) && all(needed %in% names(data))
  }
  terms <- Filter(has_columns, c(design$roles, groups = design$groups, design$ids))
  names <- fit$names[names(terms)]
  stats::setNames(Map(as_role, lapply(terms, eval, data, environment(design$formula)), names, names(terms)), names)
}

recode_covariates <- function(design, data) {
  if (length(absent <- setdiff(intersect(all.vars(design$covariates), design$from_data), names(data)))) {
    refuse("The new rows lack ", quoted(absent), ", which the fit used.")
  }
  frame <- covariate_frame(design$covariates, data)
  check_lengths(c(list(newdata = data), frame))
  for (name in names(frame)) frame[[name]] <- as_fitted(frame[[name]], name, design$levels[[name]])
  covariate_columns(frame, design$covariates)
}

as_fitted <- function(values, name, levels) {
  values <- unlabelled(values, !is.null(levels))
  if (is.null(levels)) {
    if (is.factor(values) || is.character(values)) refuse(quoted(name), " must be numeric, as it was in the fit.")
    return(values)
  }
  coded <- factor(values, levels, exclude = NULL, ordered = FALSE)
  if (length(unseen <- unique(values[is.na(coded) & !is.na(values)]))) {
    refuse(
      "Column ", quoted(name), " has the value ", quoted(unseen[1]), ", which the fit has not seen. ",
      "Use one of its levels (", quoted(utils::head(levels, 12)), "), or leave those rows out."
    )
  }
  coded
}

# The `data` argument of what needs rows.
rows_for <- function(x, data) {
  if (length(tables <- imputed_tables(data))) return(lapply(tables, recode, fit = x))
  if (!is.null(data)) recode(x, checked_data(data))
}
