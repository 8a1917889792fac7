counts <- withr::with_seed(2, transform(study, events = rpois(300, w * exp(0.3 * t + 0.2 * x))))

test_that("offset(log(x)) gives glm's rate ratios, wherever it stands", {
  theirs <- glm(events ~ t + x + offset(log(w)), poisson, counts)
  ours <- plain(events ~ t | x + offset(log(w)), counts)
  expect_equal(contrast(ours, 4, 5:6, scale = "ratio")$estimate, exp(coef(theirs)[["t"]] * 1:2), tolerance = 1e-6)
  expect_equal(residuals(ours) * counts$w, residuals(theirs, "response"), tolerance = 1e-5)
  same <- list(
    plain(events ~ t | x, counts, person_time = ~w), plain(events ~ t + offset(log(w)) | x, counts),
    plain(events ~ t | offset(log(w)) + . - y, counts[c("events", "t", "x", "w", "y")]),
    read_cldrf(write_cldrf(ours, tempfile()), counts, formula(ours))
  )
  for (other in same) expect_equal(curves(other), curves(ours))
  expect_identical(deparse1(update(ours, . ~ . + size, evaluate = FALSE)$formula), "events ~ t | x + size + offset(log(w))")
  expect_identical(deparse1(update(ours, . ~ . - offset(log(w)), evaluate = FALSE)$formula), "events ~ t | x")
  expect_equal(predict(ours, counts[1:2, c("t", "x")]), predict(theirs, transform(counts[1:2, ], w = 1), "response"), tolerance = 1e-5)
})

test_that("an offset that is no person-time is refused", {
  expect_refused(cldrf(events ~ t | x + offset(w), counts), "offset(log(years))")
  expect_refused(cldrf(events ~ t | x + offset(log(w)), counts, person_time = w), "one offset() or person_time")
  expect_refused(cldrf(events ~ t | x * offset(log(w)), counts), "a term of its own")
  expect_refused(hirano_imbens(events ~ t | x + offset(log(w)), counts), "Only cldrf()")
})

test_that("vcov gives the errors of the curves and of their differences", {
  covariance <- vcov(fit, 4:5)
  expect_identical(rownames(covariance), c("1: 4", "1: 5", "2: 4", "2: 5"))
  expect_equal(unname(sqrt(diag(covariance))), curves(fit, 4:5)$se)
  expect_equal(sqrt(drop(c(0, 0, -1, 1) %*% covariance %*% c(0, 0, -1, 1))), contrast(fit, 4, 5)$se[2])
})

test_that("a learner is named or made in Python, and outlives saveRDS", {
  tree <- reticulate::import("sklearn.tree")$DecisionTreeRegressor(max_depth = 3L, random_state = 0L)
  learnt <- cldrf(y ~ t | x, study, subset = kind == 1, adjust = tree)
  expect_equal(contrast(learnt, 4, 5)$estimate, 1, tolerance = 0.15)
  expect_false(identical(curves(learnt), curves(update(learnt, adjust = "flexible"))))
  expect_equal(predict(unserialize(serialize(learnt, NULL))), predict(learnt))
  expect_refused(cldrf(y ~ t | x, study, adjust = "trees"), "boosting")
})

test_that("the average slope and its robustness are those of lm's coefficient", {
  theirs <- lm(y ~ t + x, study, subset = kind == 1)
  ours <- plain(y ~ t | x, subset = kind == 1)
  f2 <- summary(theirs)$coefficients["t", "t value"]^2 / theirs$df.residual
  expect_equal(average_slope(ours)$estimate, coef(theirs)[["t"]])
  expect_equal(sensitivity(ours)$robustness, (sqrt(f2^2 + 4 * f2) - f2) / 2, tolerance = 1e-3)
  expect_equal(sensitivity(unserialize(serialize(fit, NULL))), sensitivity(fit))
})

test_that("a slope varies by a factor's levels, a logical or a term", {
  varied <- cldrf(y + 2 * t * flag ~ t | x + flag + size + log(w), study, subset = kind == 1, clusters = 1)
  expect_equal(average_slope(varied, ~flag, c(FALSE, TRUE))$estimate, c(1, 3), tolerance = 0.1)
  expect_identical(average_slope(varied, "size", factor("small"))$value, "small")
  expect_identical(average_slope(varied, ~ log(w), 0.5)$covariate, "log(w)")
})
