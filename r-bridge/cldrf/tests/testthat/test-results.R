test_that("clusters count from 1 in labels and tables", {
  expect_identical(fit$labels, study$kind)
  expect_identical(max.col(fit[["membership"]]), study$kind)
  tables <- list(as.data.frame(fit), slopes(fit), coef(fit), balance(fit), overlap(fit), profiles(fit))
  for (table in tables) expect_identical(unique(table$cluster), factor(1:2))
  expect_equal(contrast(fit, 4, 5)$estimate, c(1, -0.5), tolerance = 0.15)
})

test_that("compare takes clusters from 1", {
  expect_equal(compare(fit, 2, 1, 5)$gap$estimate, -diff(curves(fit, 5)$estimate))
  expect_output(print(compare(fit, 1, 2)), "^2 minus 1")
  expect_refused(compare(fit, 0, 1), "two different ones of 1, 2,")
})

test_that("the pooled fit is the same call with one cluster, also after saving", {
  one <- update(fit, clusters = 1)
  expect_equal(curves(fit$pooled), curves(one))
  expect_equal(curves(update(fit$pooled)), curves(one))
  expect_equal(curves(unserialize(serialize(fit, NULL))$pooled), curves(one))
  expect_output(print(fit), "all rows")
})

test_that("a fit reads as a list of its fields", {
  expect_true(all(c("labels", "n_clusters", "call") %in% names(fit)))
  expect_identical(with(fit, labels[2] + n_clusters), 4L)
  expect_identical(fit[c("converged", "n_dropped")], list(converged = TRUE, n_dropped = 0L))
  expect_output(str(fit), "labels *: int \\[1:300\\] 1 2")
  expect_output(str(read_cldrf(write_cldrf(fit, tempfile()))), "n_clusters *: int 2")
})

test_that("known groups keep their names, whatever their type", {
  for (names in list(c("low", "high"), c(20, 10), c(TRUE, FALSE), factor(2:1))) {
    known <- cldrf(y ~ t | x, study, groups = names[kind])
    expect_identical(as.character(curves(known, 5)$group), as.character(names))
    expect_equal(compare(known, names[1], names[2], 5)$gap$estimate, diff(curves(known, 5)$estimate))
  }
})

test_that("an earlier fit gives its clusters to every estimator", {
  for (estimator in list(cldrf, hirano_imbens, independence_weights)) {
    expect_equal(curves(estimator(y ~ t | x, study, groups = fit), 5)$estimate, c(5, 17.5), tolerance = 0.03)
  }
  expect_identical(dim(weights(independence_weights(y ~ t | x, study, groups = fit))), c(300L, 2L))
})

test_that("resampling gives lists that print as sentences", {
  test <- test_clusters(fit, 19)
  expect_output(print(test), paste("p =", test$p_value))
  resampled <- bootstrap(fit, 4, doses = 5)
  expect_identical(resampled$stability$cluster, factor(1:2))
  expect_equal(resampled$agreement, rep(1, 300))
})

test_that("the summary and confint hold the coefficients", {
  expect_output(print(summary(fit)), "Call:\ncldrf\\(formula = y ~ t \\| x.*Selection:.*Coefficients:.*Balance:")
  expect_output(print(summary(independence_weights(y ~ t | x, study))), "independence weights.*Balance:")
  expect_identical(unname(confint(fit, "x", 0.9)[, "5 %"]), subset(coef(fit, 0.9), term == "x")$lower)
})

test_that("a simulated study's curves are those of its labels", {
  simulated <- simulate_study("paper-motivating", 4000, seed = 2)
  noise <- with(simulated, mapply(function(label, t, y) y - curves[[label]](t), labels, data$t, data$y))
  expect_equal(sd(noise), 1, tolerance = 0.05)
})

test_that("new rows are coded as the fitted ones were", {
  rich <- cldrf(scale(y) ~ log(t) | poly(x, 2) + size * w + flag, study, clusters = 2)
  expect_equal(predict(rich, study[7, ], use_outcome = TRUE), fitted(rich)[7])
  expect_refused(predict(rich, transform(study, size = "vast")), "'vast', which the fit has not seen")
  expect_refused(predict(rich, transform(study, w = "1")), "'w' must be numeric")
  expect_identical(is.na(predict(rich, transform(study[1:2, ], size = c(NA, "small")))), c(`1` = TRUE, `2` = FALSE))
})

test_that("a forecast never sees the outcome, nor the workspace's variables", {
  y <- study$y[1:3]
  x <- study$x[1:3]
  fit <- cldrf(y ~ t | x, study)
  expect_identical(predict(fit, study[1:3, ]), predict(fit, study[1:3, c("t", "x")]))
  expect_identical(unname(predict(fit, study[1:3, ], type = "cluster")), study$kind[1:3])
  expect_lt(max(predict(fit, study[1:3, "x", drop = FALSE], type = "membership")), 0.8)
  expect_refused(predict(fit, study[1:3, c("y", "t")]), "lack 'x'")
})

test_that("rows that cannot be predicted give NA, even if they are all", {
  expect_identical(predict(fit, data.frame(t = 5, x = NA)), c(`1` = NA_real_))
  expect_identical(dim(predict(fit, data.frame(x = NA), type = "membership")), 1:2)
  expect_length(predict(fit, study[0, ]), 0)
  expect_false(anyNA(predict(cldrf(y ~ t, study), data.frame(t = 4:5))))
})

test_that("predictions at given doses have a row for each row", {
  table <- predict(fit, study[1:3, ], 4:5, "table", use_outcome = FALSE)
  expect_named(table, c("row", "dose", "expected", "cluster", "membership_1", "membership_2"))
  expect_identical(unname(predict(fit, study[1:3, ], 4:5)[, "5"]), table$expected[table$dose == 5])
  expect_identical(predict(fit, study[1, ], type = "table")$cluster, factor(1, 1:2))
  expect_identical(table$row, rep(1:3, each = 2))
  weighted <- independence_weights(y ~ log(t) | x, study)
  expect_equal(predict(weighted, data.frame(t = c(5, NA, 4, 5))), curves(weighted, log(4:5))$estimate[c(2, NA, 1, 2)])
})

test_that("a narrower span widens the local curve's intervals", {
  errors <- function(span) curves(independence_weights(y ~ t | x, study, penalty = 1, span = span))$se
  expect_gt(mean(errors(0.2)), mean(errors(0.9)))
})

test_that("a straight dose with linear adjustment is glm(), also for a factor's two levels", {
  rows <- transform(study, passed = factor(y > median(y), labels = c("low", "high")))
  ours <- cldrf(passed ~ t | x, rows, terms = "t", link = "logit", adjust = "linear")
  theirs <- glm(passed ~ t + x, binomial(), rows)
  expect_equal(subset(coef(ours), model == "outcome")$estimate, unname(coef(theirs)), tolerance = 1e-5)
  expect_equal(residuals(ours), residuals(theirs, "response"), tolerance = 1e-5)
  expect_match(format(ours), "the event is 'high'")
})
