# The one way into Python.

session <- new.env()

how_to_install <- paste(
  "cldrf needs Python 3.14 as a shared library, with the Python package cldrf. Install that from a clone:",
  '  reticulate::virtualenv_create("r-cldrf", version = "3.14", packages = "path/to/the/clone")',
  "or name a Python that has it:",
  '  Sys.setenv(RETICULATE_PYTHON = "path/to/python")',
  "Restart R first, as R keeps the first Python that it loads.",
  sep = "\n"
)

embedded <- function() {
  if (is.null(session$module)) session$module <- checked_version(import_embedded())
  session$module
}

import_embedded <- function() {
  # Otherwise reticulate would download a Python of its own, which has no cldrf.
  if (!nzchar(Sys.getenv("RETICULATE_USE_MANAGED_VENV"))) {
    Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
    on.exit(Sys.unsetenv("RETICULATE_USE_MANAGED_VENV"))
  }
  tryCatch(reticulate::import("cldrf.r.embedded"), error = function(error) {
    found <- if (reticulate::py_available()) paste0("In ", reticulate::py_exe(), ": ")
    fail("cldrf_setup_error", how_to_install, "\n\n", found, sub("\n.*", "", conditionMessage(error)))
  })
}

checked_version <- function(module, ours = getNamespaceVersion("cldrf")) {
  series <- function(version) sub("^([0-9]+[.][0-9]+).*", "\\1", unname(version))
  if (series(module$`__version__`) != series(ours)) {
    fail(
      "cldrf_setup_error", "The R package cldrf is version ", ours, ", and the Python package is ",
      module$`__version__`, ". Install both from the same sources."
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
  for (one in reply$warnings) {
    warning(warningCondition(one[[1]], class = c(if (one[[2]]) "cldrf_data_warning", "cldrf_warning")))
  }
  if (!is.null(reply$error)) fail(if (reply$error[[2]]) "cldrf_input_error", reply$error[[1]])
  from_python(reply$value)
}

fail <- function(class, ...) stop(errorCondition(paste0(...), class = c(class, "cldrf_error")))

refuse <- function(...) fail("cldrf_input_error", ...)

quietly <- function(code) suppressWarnings(code, classes = "cldrf_data_warning")

# A misspelt argument must not vanish into a method's dots.
refuse_unused <- function(...) {
  if (...length()) refuse("Unused argument: ", sub("^list[(](.*)[)]$", "\\1", deparse1(substitute(list(...)))), ".")
}

quoted <- function(names) toString(sQuote(names, FALSE))
