# Options that take several columns of IDs. Each column gets a role of its own, named as in Python's schema.

is_id <- function(roles) option_of(roles) %in% c("correlated_within", "strata", "unit", "fixed_effects")

option_of <- function(roles) sub("^also_|\\[.*", "", roles)

with_one_column_each <- function(extras, data) {
  ways <- listed_columns(extras$correlated_within, data)
  if (length(ways) > 2) refuse("correlated_within takes one column or two, not ", length(ways), ".")
  effects <- listed_columns(extras$fixed_effects, data)
  singles <- extras[setdiff(names(extras), c("correlated_within", "fixed_effects"))]
  c(
    Map(single_column, singles, names(singles), MoreArgs = list(data = data)),
    stats::setNames(ways, c("correlated_within", "also_correlated_within")[seq_along(ways)]),
    stats::setNames(effects, sprintf("fixed_effects[%d]", seq_along(effects) - 1L))
  )
}

# The quosure of w for ~ w, and for a variable that holds "w". Amounts may be arithmetic, as in ~ 1 / p.
single_column <- function(quosure, role, data) {
  value <- rlang::eval_tidy(quosure, data)
  if (rlang::is_string(value)) return(rlang::new_quosure(value, emptyenv()))
  if (!inherits(value, "formula")) return(quosure)
  terms <- if (role %in% amounts) list(value[[2]]) else formula_columns(value)
  if (length(value) != 2 || length(terms) != 1) refuse(role, " takes one column, as in ~ name.")
  rlang::new_quosure(terms[[1]], environment(value))
}

# A quosure for each column of c(state, year), c("state", "year") or ~ state + year. Anything else is one column.
listed_columns <- function(quosure, data) {
  if (is.null(quosure)) return(list())
  each <- function(terms, env = rlang::quo_get_env(quosure)) lapply(unname(terms), rlang::new_quosure, env)
  term <- rlang::quo_get_expr(quosure)
  if (rlang::is_call(term, c("c", "list")) && !any(vapply(as.list(term)[-1], is.numeric, NA))) {
    return(do.call(c, lapply(each(as.list(term)[-1]), listed_columns, data)))
  }
  value <- rlang::eval_tidy(quosure, data)
  if (inherits(value, "formula")) return(each(formula_columns(value), environment(value)))
  if (is.character(value) && length(value) < NROW(data)) return(each(as.list(value)))
  if (is.null(value)) list() else list(quosure)
}

# state:year has a level for each pair.
formula_columns <- function(formula) {
  lapply(term_variables(stats::terms(formula)), function(parts) {
    if (length(parts) > 1) as.call(c(quote(interaction), parts, drop = TRUE)) else parts[[1]]
  })
}

# From the columns' names by role to Python's arguments.
by_option <- function(names) {
  ids <- is_id(names(names))
  c(names[!ids], split(as.character(names[ids]), option_of(names(names)[ids])))
}
