# From `outcome ~ dose | covariates` to a design: what to evaluate, in these data or in new ones.

formula_operators <- c("+", "-", "*", "/", ":", "^", "%in%", "|")

# `extras` are the quosures of the other columns, such as the weights. `dose` is that role's name in Python.
new_design <- function(formula, data, extras = list(), dose = "dose") {
  usage <- paste0("Write the formula as outcome ~ ", dose, " | covariate + covariate.")
  if (is.character(formula) && length(formula) == 1) formula <- stats::as.formula(formula, globalenv())
  if (!inherits(formula, "formula") || length(formula) != 3) refuse(usage)
  offsets <- offsets_in(formula[[3]])
  if (length(offsets)) extras$person_time <- rlang::new_quosure(person_time_of(offsets, extras), environment(formula))
  sides <- lapply(formula_sides(formula[[3]]), without_offsets)
  roles <- stats::setNames(list(formula[[2]], without_brackets(sides[[1]])), c("outcome", dose))
  if (rlang::is_call(roles[[2]], formula_operators) || identical(roles[[2]], quote(.))) {
    refuse("The ", dose, " must be one term, not ", deparse1(roles[[2]]), ". ", usage, " Put arithmetic in I().")
  }
  terms <- c(roles, lapply(extras, rlang::quo_get_expr))
  taken <- unlist(lapply(terms, function(term) if (rlang::is_string(term)) term else all.vars(term)))
  covariates <- covariate_terms(sides[[2]], data[setdiff(names(data), taken)], environment(formula))
  for (role in names(roles)) refuse_as_covariate(roles[[role]], role, covariates, names(data))
  list(
    formula = formula, roles = roles, covariates = covariates, from_data = names(data),
    offset = if (length(offsets)) extras$person_time
  )
}

formula_sides <- function(right, otherwise = 1) {
  right <- without_brackets(right)
  if (rlang::is_call(right, "|")) as.list(right)[-1] else list(right, otherwise)
}

without_brackets <- function(term) if (rlang::is_call(term, "(")) without_brackets(term[[2]]) else term

offsets_in <- function(term) {
  if (rlang::is_call(term, "offset")) return(list(term))
  if (rlang::is_call(term, "-", 2)) return(offsets_in(term[[2]]))
  if (rlang::is_call(term, c("+", "|", "("))) do.call(c, lapply(as.list(term)[-1], offsets_in))
}

without_offsets <- function(term) {
  if (rlang::is_call(term, "offset")) return(1)
  if (!length(offsets_in(term))) return(term)
  parts <- lapply(as.list(term)[-1], without_offsets)
  kept <- Filter(function(part) !identical(part, 1), parts)
  if (rlang::is_call(term, "+") && length(kept) < 2) c(kept, 1)[[1]] else as.call(c(term[[1]], parts))
}

# offset(log(x)) is person_time = x.
person_time_of <- function(offsets, extras) {
  if (!"person_time" %in% names(extras)) refuse("Only cldrf() takes an offset().")
  if (length(offsets) > 1 || !is_absent(extras$person_time)) refuse("Give one offset() or person_time, not more.")
  logged <- offsets[[1]][[2]]
  if (!rlang::is_call(logged, "log", 1)) {
    refuse(
      "An offset must be the log of the time in which events were counted, as in offset(log(years)). If ",
      deparse1(logged), " is that log, write offset(log(exp(", deparse1(logged), ")))."
    )
  }
  logged[[2]]
}

is_absent <- function(quosure) is.null(quosure) || rlang::quo_is_null(quosure)

# A dot stands for the columns of `unused`.
covariate_terms <- function(side, unused, env) {
  if ("." %in% all.vars(side) && !length(unused)) refuse("The dot in the formula needs data with other columns.")
  terms <- stats::terms(stats::as.formula(call("~", side), env), data = unused)
  if (!is.null(attr(terms, "offset"))) refuse("An offset() must be added to the formula as a term of its own.")
  if (length(bars <- Filter(function(one) rlang::is_call(one, c("|", "||")), variables_of(terms)))) {
    refuse(
      "The term (", deparse1(bars[[1]]), ") is no covariate. For rows that share a level, give its column as ",
      "correlated_within, fixed_effects or unit. For a logical or, use I()."
    )
  }
  stats::terms(stats::as.formula(call("~", sum_of_terms(terms)), env))
}

# A list of variables for each term. Its label would not do: that drops the brackets of x:(z > 0).
term_variables <- function(terms) {
  lapply(seq_along(attr(terms, "order")), function(term) variables_of(terms)[attr(terms, "factors")[, term] > 0])
}

# A formula's side with these terms, and none of the variables that were taken out.
sum_of_terms <- function(terms) {
  joined <- function(parts, operator) Reduce(function(left, right) call(operator, left, right), parts)
  if (length(parts <- term_variables(terms))) joined(lapply(parts, joined, ":"), "+") else 1
}

refuse_as_covariate <- function(term, role, covariates, columns) {
  own <- all.vars(term)
  is_used <- length(own) == 1 && (is.name(term) || own %in% columns) && own %in% all.vars(covariates)
  if (is_used || any(vapply(variables_of(covariates), identical, NA, term))) {
    refuse("The ", role, " ", quoted(name_of(term, role)), " is also among the covariates. Keep it in one role.")
  }
}

# do.call() puts values where their expressions would be.
name_of <- function(term, role) if (is.language(term)) deparse1(term, backtick = !is.name(term)) else role
