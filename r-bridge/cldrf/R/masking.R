# Other packages use our verbs too: marginaleffects has slopes(), broom bootstrap() and mice convergence(). Whatever is
# not our result goes to the function that attaching this package hid.

is_foreign <- function(x, ...) {
  if (missing(x) || !inherits(x, "cldrf_result")) return(TRUE)
  refuse_unused(...)
  FALSE
}

# Repeats the verb's own call where it was made, as the other function may read its arguments as expressions.
hand_on <- function(name) {
  call <- sys.call(sys.parent())
  verb <- parent.frame()
  is_given <- !eval(quote(missing(x)), verb)
  home <- Find(function(home) is_masked(name, home), utils::find(name, mode = "function"))
  if (is.null(home)) check_has(if (is_given) verb$x, name)
  call[[1]] <- call("::", as.name(sub("^package:", "", home)), as.name(name))
  # It has been evaluated once, and may be a model that is slow to fit.
  if (is_given && is.call(term <- substitute(x, verb)) && !is.language(verb$x)) {
    call[vapply(as.list(call), identical, NA, term)] <- list(verb$x)
  }
  eval(call, parent.frame(2))
}

is_masked <- function(name, home) startsWith(home, "package:") && !identical(get(name, home), get(name, topenv()))
