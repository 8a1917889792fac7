trial <- transform(study, y = 2 * flag + x + w, arm = factor(flag + 1, 0:2, c("none", "control", "treated")))

test_that("a regression's effect is lm's, however the treatment is coded", {
  expected <- coef(lm(y ~ flag + poly(x, 2) + size, trial))[["flagTRUE"]]
  effect <- function(formula, ...) unname(coef(ate(formula, trial, "regression", ...)))
  expect_equal(effect(y ~ flag | poly(x, 2) + size), expected)
  expect_equal(effect(y ~ as.integer(flag) | poly(x, 2) + size), expected)
  expect_equal(effect(y ~ arm | poly(x, 2) + size), expected)
  expect_equal(effect(y ~ ifelse(flag, "drug", "placebo") | poly(x, 2) + size, treated = "drug"), expected)
  expect_refused(effect(y ~ ifelse(flag, "drug", "placebo")), "Say which is treated")
  expect_equal(effect(y ~ flag | poly(x, 2) + size, treated = FALSE), -expected)
})

test_that("a factor's second level is the treated, with a warning, unless its labels say which is", {
  expected <- coef(ate(y ~ flag | x, trial))[[1]]
  for (labels in list(c("placebo", "drug"), 1:2)) {
    trial$arm <- factor(trial$flag, labels = labels)
    expect_warning(second <- ate(y ~ arm | x, trial), paste0("Took '", labels[2]), class = "cldrf_data_warning")
    expect_equal(coef(second)[[1]], expected)
  }
  trial$arm <- factor(trial$flag, c(TRUE, FALSE), c("treated", "untreated"))
  expect_equal(coef(expect_silent(ate(y ~ arm | x, trial)))[[1]], expected)
})

test_that("the propensity is glm's, on its own formula, and NA for a row set aside", {
  trial$count[1] <- NA
  expect_warning(
    effect <- ate(y ~ flag | x, trial, propensity_covariates = ~ log(t) * size + count, subset = unit < 45),
    class = "cldrf_data_warning"
  )
  logit <- glm(flag ~ log(t) * size + count, binomial, trial, subset = unit < 45, na.action = na.exclude)
  expect_equal(effect$propensity, unname(fitted(logit)), tolerance = 1e-6)
  expect_identical(nobs(effect), nobs(logit))
})

test_that("each estimator has R's methods, and survives saveRDS", {
  results <- list(
    ate(y ~ arm | x, trial), gp_matching(y ~ arm | x, trial, draws = 100), three_stage(y ~ arm | t, trial, clusters = 1)
  )
  pdf(NULL)
  on.exit(dev.off())
  for (result in results) {
    expect_equal(unname(coef(result)), 2, tolerance = 0.15)
    expect_identical(c(confint(result)), with(as.data.frame(result), c(lower, upper)))
    expect_equal(sqrt(c(vcov(result))), as.data.frame(result)$se)
    expect_output(print(summary(result)), "Call:.*95% interval")
    expect_no_error(plot(result, dpi = 30))
    expect_identical(confint(unserialize(serialize(result, NULL))), confint(result))
  }
  expect_length(bootstrap(results[[1]], 5)$draws, 5)
  expect_identical(unique(posterior(results[[2]])$chain), 1:4)
})

test_that("three stages count their clusters from 1", {
  stages <- three_stage(y ~ flag | feature, transform(trial, feature = t + 20 * kind, y = y + 5 * kind))
  expect_identical(labels(stages), trial$kind)
  expect_named(coef(stages), c("1", "2"))
  expect_output(print(stages), "\n +1 +50%.*\n +2 +50%")
})

test_that("refusals point to R's functions", {
  expect_refused(ate(y ~ t | x, trial), "For a numeric dose, use cldrf()")
  expect_refused(ate(y ~ flag + x, trial), "outcome ~ treatment | covariate")
  expect_refused(ate(y ~ flag, trial, propensity_covariates = "x"), "formula with one side")
  expect_refused(confint(ate(y ~ flag, trial), level = 0.9), "update(object, level = 0.9)")
  expect_refused(bootstrap(three_stage(y ~ flag | x, trial, 1)), "three_stage() has no bootstrap()")
})
