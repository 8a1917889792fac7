# update.formula() would read `dose | covariates` as one term, so each side of the bar is updated on its own.
update.cldrf_result <- function(object, formula., ..., evaluate = TRUE) {
  call <- object$call
  if (is.null(call)) refuse("This fit was read from a file or is part of another, and has no call to update.")
  if (!missing(formula.)) call$formula <- updated_formula(object$design, formula.)
  changes <- match.call(expand.dots = FALSE)$...
  for (name in names(changes)) call[name] <- changes[name]
  if (evaluate) eval(call, parent.frame()) else call
}

updated_formula <- function(design, new) {
  fill <- function(side, old) do.call(substitute, list(side, list(. = old)))
  old <- design$formula
  sides <- formula_sides(new[[length(new)]], quote(.))
  if (!rlang::is_call(new[[length(new)]], "|") && "." %in% all.vars(sides[[1]])) sides <- rev(sides)
  covariates <- stats::update(stats::formula(design$covariates), call("~", sides[[2]]))[[2]]
  offsets <- c(offsets_in(new[[length(new)]]), offsets_in(old[[3]]))
  if (length(offsets)) covariates <- call("+", without_offsets(covariates), offsets[[1]])
  outcome <- if (length(new) == 3) fill(new[[2]], old[[2]]) else old[[2]]
  dose <- without_offsets(fill(sides[[1]], formula_sides(old[[3]])[[1]]))
  stats::as.formula(call("~", outcome, call("|", dose, covariates)), environment(old))
}
