test_that("a formula that cannot be meant is refused with the cure", {
  expect_refused(cldrf(y ~ t + x, study), "outcome ~ dose | covariate")
  expect_refused(cldrf(y ~ t | x | w, study), "one term")
  expect_refused(cldrf(y ~ t | x + (1 | unit), study), "(1 | unit) is no covariate")
  expect_refused(cldrf(~t, study), "outcome ~ dose | covariate")
  expect_refused(cldrf(study, y ~ t), "The formula comes first")
  expect_refused(cldrf(y ~ log(t) | t:x, study), "also among the covariates")
})

test_that("a column that cannot be used is named", {
  expect_refused(cldrf(y ~ factor(count), study), "'factor(count)' must be numeric")
  expect_refused(cldrf(cbind(y, w) ~ t, study), "one column")
  expect_refused(cldrf(y ~ t, study["y"]), "There is no column 't'")
  expect_refused(cldrf(y ~ t, study, weights = 1:3), "has 3 rows")
  expect_refused(cldrf(y ~ t, study[1:200, ], subset = study$flag), "'subset' has 300 rows")
  expect_refused(cldrf(y ~ t, study, groups = "kinds"), "There is no column 'kinds'")
  expect_refused(cldrf(y ~ t, "study.csv"), "must be a data frame")
  expect_refused(cldrf(y ~ t | size, study[0, ]), "no rows")
})

test_that("Python's refusals are plain R errors, in R's words", {
  error <- tryCatch(cldrf(y ~ t, study, trim = c(0.9, 0.1)), error = identity)
  expect_s3_class(error, c("cldrf_input_error", "cldrf_error", "error", "condition"), exact = TRUE)
  expect_match(conditionMessage(error), "^trim must be .* c\\(0.01, 0.99\\)[^\n]*$")
  expect_refused(cldrf(y ~ t, study, clusters = 2.5), "whole number")
})

test_that("NA is no option, and a misspelt one is noticed", {
  expect_refused(cldrf(y ~ t, study, seed = NA_integer_), "seed must be")
  expect_refused(curves(fit, c(1, NA)), "doses must be")
  expect_refused(predict(fit, data = study), "Unused argument: data = study")
})

test_that("what a result lacks is refused by name", {
  weighted <- independence_weights(y ~ t | x, study)
  expect_refused(overlap(weighted), "independence weights have neither")
  expect_refused(bootstrap(weighted), "independence weights have neither")
  expect_refused(curves(ate(y ~ I(t > median(t)) | x, study)), "ate() has no curves()")
  expect_refused(coef(weighted), "no coefficients")
  expect_refused(curves(lm(y ~ t, study)), "not a lm")
  expect_refused(plot(fit, baselines = weighted), "list(Pooled = result)")
})

test_that("a Python package of another version is refused", {
  expect_error(checked_version(list(`__version__` = "0.3.0"), "0.2.9"), "same sources", class = "cldrf_setup_error")
  expect_no_error(checked_version(list(`__version__` = "0.2.0"), "0.2.9"))
})
