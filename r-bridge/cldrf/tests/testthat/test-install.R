test_that("a git URL is given to pip in its own spelling", {
  expect_identical(pip_source("https://example.org/cldrf.git@v1"), "git+https://example.org/cldrf.git@v1")
  expect_identical(pip_source("git@example.org:team/cldrf.git"), "git+ssh://git@example.org/team/cldrf.git")
  for (url in c("git+ssh://git@example.org/cldrf", "https://example.org/cldrf-1-py3-none-any.whl")) {
    expect_identical(pip_source(url), url)
  }
})

test_that("what cannot be installed is refused before anything is made", {
  dir.create(empty <- tempfile())
  expect_refused(install_cldrf(), "wheel, folder or git URL")
  expect_refused(install_cldrf("cldrf-of-nowhere"), "There is no file or folder")
  expect_refused(install_cldrf(empty), "neither cldrf's sources nor its wheels")
})

test_that("a missing Python is fetched, and a failure to fetch it gives another way", {
  local_mocked_bindings(virtualenv_starter = function(...) NULL, install_python = identity, .package = "reticulate")
  expect_message(expect_identical(base_python(NULL), "3.14:latest"), "Found no Python 3.14")
  local_mocked_bindings(install_python = function(...) stop("no git"), .package = "reticulate")
  expect_error(suppressMessages(base_python(NULL)), "no git.*python.org", class = "cldrf_setup_error")
})
