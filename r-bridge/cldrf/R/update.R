# update.formula() would read `dose | covariates` as one term, so each side of the bar is updated on its own.
update.cldrf_result <- function(object, formula., ..., evaluate = TRUE) {
  call <- object$call
  if (is.null(call)) refuse("This fit was read from a file or is part of another, and has no call to update.")
  if (!missing(formula.)) call$formula <- updated_formula(object$design, formula.)
  changes <- match.call(expand.dots = FALSE)$...
  if (!all(nzchar(rlang::names2(changes)))) refuse("Name each argument that changes, as in data = rows.")
  for (name in names(changes)) call[name] <- changes[name]
  if (evaluate) eval(call, parent.frame()) else call
}

updated_formula <- function(design, new) {
  fill <- function(side, old) do.call(substitute, list(side, list(. = old)))
  old <- design$formula
  new <- stats::as.formula(new)
  sides <- formula_sides(new[[length(new)]], quote(.))
  if (!rlang::is_call(new[[length(new)]], "|") && "." %in% all.vars(sides[[1]])) sides <- rev(sides)
  covariates <- sum_of_terms(stats::terms(stats::as.formula(call("~", fill(sides[[2]], design$covariates[[2]])))))
  # The old offset stays, unless the new formula adds another or takes it out.
  offsets <- offsets_in(if ("offset" %in% setdiff(all.names(new), all.vars(new))) new[[length(new)]] else old[[3]])
  if (length(offsets)) covariates <- call("+", covariates, offsets[[1]])
  outcome <- if (length(new) == 3) fill(new[[2]], old[[2]]) else old[[2]]
  dose <- without_offsets(fill(sides[[1]], formula_sides(old[[3]])[[1]]))
  stats::as.formula(call("~", outcome, call("|", dose, covariates)), environment(old))
}
