gappy <- transform(study, x = replace(x, 1:60, NA))[c("y", "t", "x", "kind", "w")]
imputed <- mice::mice(gappy, m = 4, maxit = 1, seed = 1, printFlag = FALSE)

test_that("a mids gives what mice pools from lm, and from our own fits", {
  ours <- average_slope(plain(y ~ t | x + kind, imputed))
  of_lm <- summary(mice::pool(with(imputed, lm(y ~ t + x + kind))))
  expect_equal(ours$estimate, of_lm$estimate[of_lm$term == "t"])
  each <- mice::as.mira(lapply(mice::complete(imputed, "all"), plain, formula = y ~ t | x + kind))
  theirs <- summary(mice::pool(each, dfcom = 1e12), conf.int = TRUE)
  expect_equal(unlist(ours[c("se", "lower")]), unlist(theirs[c("std.error", "conf.low")]), ignore_attr = TRUE, tolerance = 1e-6)
})

test_that("a list of tables has terms, a subset, clusters and its own fits, also after saving", {
  tables <- lapply(1:4, mice::complete, data = imputed)
  pooled <- cldrf(y ~ scale(t) | poly(x, 2), tables, weights = w, subset = t > 3)
  expect_identical(pooled$labels, study$kind[study$t > 3])
  expect_equal(curves(pooled, 0)$estimate, rowMeans(sapply(pooled$imputations, function(one) curves(one, 0)$estimate)))
  expect_null(pooled$imputations[[1]]$pooled$call)
  copy <- unserialize(serialize(pooled, NULL))
  expect_equal(contrast(copy$pooled, 0, 1), contrast(pooled$pooled, 0, 1))
  expect_equal(predict(copy, study[1:2, ]), predict(pooled, study[1:2, ]))
  expect_refused(residuals(pooled), "fit$imputations")
  expect_refused(ate(y ~ I(t > 5) | x, tables), "Only cldrf() and hirano_imbens()")
})

test_that("a saved fit takes its imputed tables again", {
  pooled <- plain(y ~ t | x, imputed)
  expect_equal(balance(read_cldrf(write_cldrf(pooled, tempfile()), imputed)), balance(pooled))
})

test_that("the warning of many lost rows points to mice, in R's words", {
  expect_warning(plain(y ~ t | x, gappy), "give cldrf() a mids from mice", fixed = TRUE, class = "cldrf_data_warning")
})
