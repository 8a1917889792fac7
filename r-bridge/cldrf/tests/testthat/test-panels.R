panel <- transform(study, wave = rep(1:6, each = 50), region = unit %% 5)
straight <- function(data = panel, ...) cldrf(y ~ t | x, data, terms = "t", adjust = "linear", clusters = 1, ...)
words <- function(fit) gsub("\\s+", " ", format(fit))
slope <- function(fit) contrast(fit, 4, 5)

test_that("fixed effects, however they are listed, are lm's dummies", {
  theirs <- coef(lm(y ~ t + x + factor(unit) + factor(wave), panel))[["t"]]
  names <- c("unit", "wave")
  expect_equal(slope(straight(fixed_effects = c(unit, wave)))$estimate, theirs)
  expect_equal(slope(straight(fixed_effects = c("unit", wave + 1)))$estimate, theirs)
  expect_equal(slope(straight(fixed_effects = names))$estimate, theirs)
  expect_equal(slope(straight(fixed_effects = ~ unit + wave))$estimate, theirs)
  pairs <- coef(lm(y ~ t + x + interaction(region, wave), panel))[["t"]]
  expect_equal(slope(straight(fixed_effects = ~ region:wave))$estimate, pairs)
  late <- coef(lm(y ~ t + x + interaction(region, wave > 3), panel))[["t"]]
  expect_equal(slope(straight(fixed_effects = ~ region:(wave > 3)))$estimate, late)
})

test_that("a fit with fixed effects can be listed, saved and given other rows", {
  within <- cldrf(y ~ t | ., panel[c("y", "t", "x", "unit", "wave")], fixed_effects = c(unit, wave %/% 2))
  expect_equal(within$names$covariates, list("x"))
  expect_false("gps" %in% names(as.list(within)))
  expect_equal(balance(within, panel), balance(within))
  expect_equal(balance(unserialize(serialize(within, NULL))), balance(within))
  expect_equal(predict(within, panel[1:3, c("t", "x")]), predict(within)[1:3])
})

test_that("two kinds of unit are named, and three are refused", {
  expect_match(words(straight(correlated_within = c(unit, wave))), "within unit and within wave")
  expect_refused(straight(correlated_within = ~ unit + wave + region), "one column or two")
  expect_refused(independence_weights(y ~ t | x, panel, correlated_within = c(unit, wave)), "takes one column")
})

test_that("units are listed with the cluster of all their rows", {
  whole <- cldrf(y ~ t | x, panel, unit = unit)
  listed <- units(whole)
  expect_equal(listed$cluster[match(panel$unit, listed$unit)], factor(whole$labels))
  expect_equal(whole$labels, panel$kind)
})

sampled <- transform(panel, psu = unit %/% 5 %% 10)
design <- survey::svydesign(~psu, strata = ~region, weights = ~w, data = sampled, nest = TRUE)

test_that("a survey design gives svyglm's slope, and its error but for the small-sample correction", {
  for (each in list(design, survey::svydesign(~1, weights = ~w, data = sampled))) {
    theirs <- summary(survey::svyglm(y ~ t + x, each))$coefficients["t", ]
    expect_equal(slope(straight(each))$estimate, theirs[[1]])
    expect_equal(slope(straight(each))$se, theirs[[2]], tolerance = 0.05)
  }
  by_hand <- straight(sampled, weights = w, strata = region, correlated_within = psu)
  expect_equal(curves(straight(design)), curves(by_hand))
  expect_match(words(hirano_imbens(y ~ t | x, design)), "by w; stratified by region; correlated within psu")
})

test_that("what a survey design has beyond that is refused by name", {
  finite <- function(units) survey::svydesign(~unit, weights = ~w, fpc = rep(units, nrow(panel)), data = panel)
  expect_refused(straight(survey::as.svrepdesign(design)), "replicate weights")
  expect_refused(straight(survey::calibrate(design, ~1, 500)), "calibration")
  expect_refused(straight(finite(100)), "finite-population correction")
  expect_equal(curves(straight(finite(5000))), curves(straight(weights = w, correlated_within = unit)))
  expect_refused(straight(design, weights = w), "brings its own weights")
  expect_refused(independence_weights(y ~ t | x, design), "design's strata")
  expect_refused(gp_matching(y ~ flag | x, design), "design's weights")
})
