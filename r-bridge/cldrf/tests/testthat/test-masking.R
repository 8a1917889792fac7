# Attached below cldrf, as if before it.
local_masked <- function(package, env = parent.frame()) {
  suppressMessages(withr::local_package(package, pos = length(search()), .local_envir = env))
}

test_that("marginaleffects' slopes work, with arguments that it reads as expressions", {
  local_masked("marginaleffects")
  model <- lm(y ~ t * x, study)
  expected <- sum(coef(model)[c("t", "t:x")] * 1:2)
  expect_equal(slopes(model, variables = "t", newdata = datagrid(x = 2))$estimate, expected, tolerance = 1e-6)
  expect_equal(slopes(model = model, variables = "t", newdata = datagrid(x = 2))$estimate, expected, tolerance = 1e-6)
  expect_s3_class(lapply(list(model), slopes, variables = "t")[[1]], "slopes")
  expect_identical(slopes(fit), cldrf::slopes(fit))
})

test_that("broom's bootstrap and mice's convergence work, and their argument is evaluated once", {
  local_masked("broom")
  local_masked("mice")
  resampled <- function(verb) withr::with_seed(1, suppressWarnings(verb(study, 2)))
  expect_identical(resampled(bootstrap), resampled(broom::bootstrap))
  imputed <- mice(nhanes, m = 2, maxit = 3, printFlag = FALSE)
  times <- 0
  counted <- function() (times <<- times + 1) && TRUE
  expect_identical(convergence(if (counted()) imputed, "ac"), mice::convergence(imputed, "ac"))
  expect_identical(times, 1)
})

test_that("our own results still refuse what is misspelt", {
  expect_refused(slopes(fit, newdata = study), "Unused argument: newdata = study")
  expect_refused(curves(), "needs a result")
})
