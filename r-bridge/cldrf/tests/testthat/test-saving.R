through_rds <- function(x) unserialize(serialize(x, NULL))

test_that("every result survives saveRDS", {
  study$y[1] <- NA
  results <- quietly(list(
    first <- cldrf(y ~ log(t) | x + size, study, weights = w, trim = 0.01),
    cldrf(y ~ t | x, study, method = "paper"),
    hirano_imbens(y ~ t | x, study, groups = first),
    independence_weights(y ~ t | x, study, penalty = 1)
  ))
  for (result in results) {
    copy <- through_rds(result)
    expect_true(reticulate::py_is_null_xptr(copy$live$python))
    expect_identical(expect_silent(curves(copy)), curves(result))
    expect_identical(balance(copy), balance(result))
    for (field in result$fields) expect_identical(copy[[field]], result[[field]])
  }
})

test_that("a default fit is restored, not fitted again", {
  copy <- through_rds(fit)
  local_mocked_bindings(run_estimator = function(parts) stop("fitted again"))
  expect_identical(curves(copy), curves(fit))
  expect_identical(format(copy), format(fit))
})

test_that("a file gives the curves alone, and the rest with the data", {
  file <- write_cldrf(fit, tempfile())
  loaded <- through_rds(read_cldrf(file))
  expect_identical(curves(loaded), curves(fit))
  expect_identical(predict(loaded, study), predict(fit, study))
  expect_refused(loaded$labels, "read_cldrf()")
  expect_identical(balance(loaded, study), balance(fit))
  expect_identical(read_cldrf(file, study)$labels, fit$labels)
  expect_refused(read_cldrf(tempfile()), "There is no file")
})

test_that("a file's transformed columns come from the formula", {
  formula <- y ~ log(t) | poly(x, 2) + size
  fit <- cldrf(formula, study, weights = w)
  loaded <- read_cldrf(write_cldrf(fit, tempfile()), study, formula)
  expect_identical(loaded$labels, fit$labels)
  expect_equal(predict(loaded, study[1:2, ]), predict(fit, study[1:2, ]))
})

test_that("independence weights have a file, contrasts, comparisons and a report", {
  weighted <- independence_weights(y ~ t | x, study, groups = size, penalty = 1)
  loaded <- read_cldrf(file <- write_cldrf(weighted, tempfile()))
  expect_s3_class(loaded, "cldrf_weights")
  expect_equal(curves(loaded), curves(weighted))
  expect_identical(as.list(loaded)$ess, weighted$ess)
  expect_equal(weights(read_cldrf(file, study)), weights(weighted))
  estimates <- matrix(curves(weighted, c(4, 5))$estimate, 2)
  expect_equal(contrast(weighted, 4, 5)$estimate, estimates[2, ] - estimates[1, ])
  expect_equal(compare(weighted, 1, 2, c(4, 5))$gap$estimate, estimates[, 2] - estimates[, 1])
  expect_match(readLines(report(weighted, tempfile())), "fit &lt;- independence_weights", all = FALSE)
})
