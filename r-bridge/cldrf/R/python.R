# The one way into Python.

session <- new.env()

embedded <- function() {
  if (is.null(session$module)) session$module <- checked_version(import_embedded())
  session$module
}

import_embedded <- function() {
  tryCatch(without_download(import_from_chosen_python()), error = function(error) {
    fail(
      "cldrf_setup_error", "cldrf needs its Python package. Install that once, from a wheel, a folder or a git URL:\n",
      '  install_cldrf("path/to/cldrf")\n',
      if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) "Unset RETICULATE_PYTHON, which overrides that installation.\n",
      if (reticulate::py_available()) {
        paste0("Then restart R, as it keeps the first Python that it loads.\n\nIn ", reticulate::py_exe(), ": ")
      },
      sub("\n.*", "", conditionMessage(error))
    )
  })
}

import_from_chosen_python <- function() {
  if (!reticulate::py_available()) {
    if (reticulate::virtualenv_exists(environment_name)) {
      # reticulate puts this after RETICULATE_PYTHON and use_python(), but before a ./.venv.
      withr::local_envvar(VIRTUAL_ENV = dirname(dirname(reticulate::virtualenv_python(environment_name))))
    } else if (!nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
      # Looked at without loading it, so that install_cldrf() then needs no restart.
      if (is.null(reticulate::py_discover_config("cldrf")$required_module_path)) stop("Found no Python that has it.")
    }
  }
  reticulate::import("cldrf.r.embedded")
}

# Otherwise reticulate would download a Python of its own, which has no cldrf.
without_download <- function(code) {
  withr::with_envvar(c(RETICULATE_USE_MANAGED_VENV = Sys.getenv("RETICULATE_USE_MANAGED_VENV", "no")), code)
}

checked_version <- function(module, ours = getNamespaceVersion("cldrf")) {
  series <- function(version) sub("^([0-9]+[.][0-9]+).*", "\\1", unname(version))
  if (series(module$`__version__`) != series(ours)) {
    fail(
      "cldrf_setup_error", "The R package cldrf is version ", ours, ", and the Python package is ",
      module$`__version__`, ". Give install_cldrf() the same sources as the R package came from."
    )
  }
  module
}

# Uses a member of a result, or of the Python package if `result` is NULL.
ask <- function(result, name, arguments = list(), code = NULL) {
  module <- embedded() # before anything else can start Python
  arguments <- Filter(Negate(is.null), arguments)
  arguments <- stats::setNames(Map(to_python, arguments, names(arguments)), as.character(names(arguments)))
  reply <- module$run(to_python(result), name, arguments, code)
  for (one in reply$warnings) warn(one[[2]], one[[1]])
  if (!is.null(reply$error)) fail(if (reply$error[[2]]) "cldrf_input_error", reply$error[[1]])
  from_python(reply$value)
}

fail <- function(class, ...) stop(errorCondition(paste0(...), class = c(class, "cldrf_error")))

warn <- function(of_data, ...) {
  warning(warningCondition(paste0(...), class = c(if (of_data) "cldrf_data_warning", "cldrf_warning")))
}

refuse <- function(...) fail("cldrf_input_error", ...)

quietly <- function(code) suppressWarnings(code, classes = "cldrf_data_warning")

# A misspelt argument must not vanish into a method's dots.
refuse_unused <- function(...) {
  if (...length()) refuse("Unused argument: ", sub("^list[(](.*)[)]$", "\\1", deparse1(substitute(list(...)))), ".")
}

quoted <- function(names) toString(sQuote(names, FALSE))
