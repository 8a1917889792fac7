# The Python side: an environment of its own, which python.R prefers to any that merely lies about.

environment_name <- "r-cldrf"
python_series <- "3.14"

install_cldrf <- function(source, python = NULL, map = FALSE) {
  if (missing(source) || !rlang::is_string(source)) refuse("source must be one wheel, folder or git URL of cldrf.")
  wanted <- pip_source(source)
  if (!reticulate::virtualenv_exists(environment_name) || !is.null(python)) {
    python <- base_python(python)
    reticulate::virtualenv_create(environment_name, python, packages = FALSE, force = TRUE)
  }
  # Two steps, so that the index gives the dependencies but never a package of this name. Forced, as the sources of one
  # version may differ.
  run_python("Could not install from that source", "-m", "pip", "install", "--force-reinstall", "--no-deps", wanted)
  run_python("That source is not cldrf", "-c", "import importlib.metadata as installed; installed.version('cldrf')")
  run_python("Could not install what cldrf needs", "-m", "pip", "install", if (map) "cldrf[map]" else "cldrf")
  message("cldrf is installed in ", reticulate::virtualenv_python(environment_name), ". ", what_remains())
  invisible(reticulate::virtualenv_python(environment_name))
}

# The arguments by which pip knows it.
pip_source <- function(source) {
  if (grepl("^[^/]+@[^/]+:", source)) return(paste0("git+ssh://", sub(":", "/", source)))
  if (grepl("^git[+]|://.*[.](whl|tar[.]gz|zip)$", source)) return(source)
  if (grepl("^[a-z]+://", source)) return(paste0("git+", source))
  if (!file.exists(source)) refuse("There is no file or folder ", quoted(source), ", and it is no git URL.")
  source <- normalizePath(source)
  if (!dir.exists(source) || file.exists(file.path(source, "pyproject.toml"))) return(source)
  if (!length(dir(source, "^cldrf-.*[.]whl$"))) refuse(quoted(source), " holds neither cldrf's sources nor its wheels.")
  c("--no-index", "--find-links", source, "cldrf")
}

base_python <- function(python) {
  if (!is.null(python)) {
    if (!rlang::is_string(python) || !utils::file_test("-f", python)) refuse("python must be the path of a Python.")
    found <- system2(python, "--version", stdout = TRUE)
    if (!grepl(paste0(" ", python_series, "."), found, fixed = TRUE)) {
      refuse("R needs Python ", python_series, ", and that is ", found, ".")
    }
    return(python)
  }
  found <- without_download(reticulate::virtualenv_starter(python_series))
  if (!is.null(found)) return(found)
  message("Found no Python ", python_series, ", so reticulate will install one.")
  tryCatch(reticulate::install_python(paste0(python_series, ":latest")), error = function(error) {
    fail(
      "cldrf_setup_error", "Could not install Python: ", conditionMessage(error), "\nInstall Python ", python_series,
      " from python.org, and call install_cldrf() again."
    )
  })
}

run_python <- function(failure, ...) {
  status <- system2(reticulate::virtualenv_python(environment_name), shQuote(c("-I", ...)))
  if (status != 0) fail("cldrf_setup_error", failure, ". Python's message is above.")
}

what_remains <- function() {
  if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) return("RETICULATE_PYTHON overrides it: unset that, and restart R.")
  if (reticulate::py_available()) "Restart R, as it keeps the first Python that it loads." else "It is ready to use."
}
