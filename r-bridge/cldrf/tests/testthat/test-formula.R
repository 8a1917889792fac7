test_that("covariates are coded as lm codes them", {
  expect_as_lm(dose_model(y ~ t | x + count + flag + size), lm(t ~ x + count + flag + size, study))
  expect_as_lm(dose_model(y ~ t | size * x + flag:count), lm(t ~ size * x + flag:count, study))
  expect_as_lm(dose_model(y ~ log(t) | poly(x, 2) + scale(w)), lm(log(t) ~ poly(x, 2) + scale(w), study))
  expect_as_lm(dose_model(y ~ t | splines::ns(x, 3) + I(w^2)), lm(t ~ splines::ns(x, 3) + I(w^2), study))
  dated <- transform(study, day = as.Date("2020-01-01") + unit)
  expect_as_lm(dose_model(y ~ t | day, dated), lm(t ~ day, dated))
})

test_that("a comparison in brackets is one term, and leaves the others alone", {
  expect_as_lm(dose_model(y ~ t | x + (count > 3)), lm(t ~ x + (count > 3), study))
  expect_as_lm(dose_model(y ~ t | w + x * (size == "large")), lm(t ~ w + x * (size == "large"), study))
  expect_as_lm(dose_model(y ~ t | x + (!flag) + w), lm(t ~ x + (!flag) + w, study))
  added <- update(hirano_imbens(y ~ t | x, study), . ~ . + w:(count > 3), evaluate = FALSE)$formula
  expect_as_lm(dose_model(added), lm(t ~ x + w:(count > 3), study))
})

test_that("the reference is the first level in use, for an ordered factor too", {
  for (ordered in c(FALSE, TRUE)) {
    study$size <- factor(study$size, c("tiny", "small", "medium", "large", "huge"), ordered = ordered)
    expect_named(dose_model(y ~ t | size, study), c("intercept", "size=medium", "size=large"))
    treatment <- list(size = "contr.treatment")
    expect_as_lm(dose_model(y ~ t | size * x, study), lm(t ~ size * x, study, contrasts = treatment))
  }
  study$size <- relevel(factor(study$size, ordered = FALSE), "large")
  expect_named(dose_model(y ~ t | size, study), c("intercept", "size=small", "size=medium"))
})

test_that("text is a category even if it looks like numbers, and NA may be a level", {
  study$code <- c("01", "1", "2")[study$unit %% 3 + 1]
  study$level <- addNA(factor(ifelse(study$flag, "yes", NA)))
  expect_as_lm(dose_model(y ~ t | code + level, study), lm(t ~ code + level, study))
})

test_that("a dot stands for the columns without another role", {
  columns <- study[c("y", "t", "x", "w", "unit", "count")]
  dotted <- hirano_imbens(y ~ log(t) | . - count, columns, weights = w, correlated_within = "unit")
  expect_named(dotted$model, c("y", "log(t)", "w", "unit", "x"))
})

test_that("tibbles, odd names and any encoding give the same fit", {
  odd <- tibble::tibble(`the outcome` = study$y, `2 dose` = study$t, x = study$x)
  names(odd)[3] <- iconv("gr\u00f6\u00dfe", "UTF-8", "latin1")
  same <- cldrf(`the outcome` ~ `2 dose` | ., odd)
  expect_identical(curves(same), curves(fit))
  expect_match(format(same), "How the outcome responds to 2 dose")
  expect_true("gr\u00f6\u00dfe" %in% coef(same)$term)
  expect_identical(predict(same, odd[1:3, ]), predict(fit, study[1:3, ]))
})

test_that("variables may come from the formula's environment, and columns from a caller's", {
  expect_identical(curves(with(study, cldrf(y ~ t | x))), curves(fit))
  expect_identical(curves(cldrf(study$y ~ study$t)), curves(cldrf(y ~ t, study)))
  formula <- y ~ t | x
  wrapper <- function(mass) dose_model(formula, weights = mass)
  expect_as_lm(wrapper(study$w), lm(t ~ x, study, weights = w))
})

test_that("subset chooses rows as in lm, and drops the levels that it empties", {
  study$flag[1] <- NA
  ours <- expect_silent(dose_model(y ~ t | size * x, study, subset = flag & size != "large"))
  expect_as_lm(ours, lm(t ~ size * x, study, subset = flag & size != "large"))
  expect_identical(row.names(cldrf(y ~ t, study, subset = -(1:10))$model), as.character(11:300))
})

test_that("every kind of NA sets its row aside, with one warning, and comes back as NA", {
  study$y[1] <- study$count[2] <- study$flag[3] <- study$size[4] <- NA
  study$x[5] <- NaN
  expect_warning(gappy <- cldrf(y ~ t | x + count + flag + size, study), "5 of 300 rows", class = "cldrf_data_warning")
  expect_identical(labels(gappy), c(rep(NA, 5), study$kind[-(1:5)]))
  expect_true(identical(gappy$gps[1:5], rep(NA_real_, 5)))
  expect_identical(unname(which(is.na(expect_silent(residuals(gappy))))), 1:5)
  expect_identical(c(nobs(gappy), gappy$n_dropped), c(295L, 5L))
  expect_identical(curves(gappy), curves(cldrf(y ~ t | x + count + flag + size, study[-(1:5), ])))
})

test_that("update changes each side of the bar", {
  changed <- function(formula) deparse1(update(fit, formula, evaluate = FALSE)$formula)
  expect_identical(changed(. ~ . + w), "y ~ t | x + w")
  expect_identical(changed(log(.) ~ log(.) | . - x + w), "log(y) ~ log(t) | w")
  expect_identical(changed(~count), "y ~ count | x")
  expect_identical(changed("~ . - x"), "y ~ t | 1")
  expect_refused(update(fit, . ~ ., study[1:99, ]), "Name each argument")
  expect_identical(update(fit, clusters = 1)$n_clusters, 1L)
})

test_that("a column may be given as a formula with one side, also by a variable", {
  held <- ~w
  expect_as_lm(dose_model(y ~ t | x, weights = ~w), lm(t ~ x, study, weights = w))
  expect_as_lm(dose_model(y ~ t | ., study[c("y", "t", "x", "w")], weights = held), lm(t ~ x, study, weights = w))
  expect_as_lm(dose_model(y ~ t | x, weights = ~ 1 / w), lm(t ~ x, study, weights = 1 / w))
  expect_identical(curves(cldrf(y ~ t | x, study, groups = ~size)), curves(cldrf(y ~ t | x, study, groups = size)))
  expect_refused(cldrf(y ~ t | x, study, strata = ~ kind + count), "strata takes one column")
})

test_that("a factor is an outcome if it has two levels in use, or numbers as its levels", {
  expect_equal(curves(plain(factor(flag, c(NA, FALSE, TRUE, "unused")) ~ t | x)), curves(plain(flag ~ t | x)))
  expect_equal(residuals(plain(factor(2 * count) ~ t | x)), residuals(lm(2 * count ~ t + x, study)))
  expect_refused(cldrf(size ~ t, study), "numbers or two labels")
})
