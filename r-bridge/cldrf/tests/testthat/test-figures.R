drawn <- function(code) {
  pdf(file <- tempfile(), compress = FALSE, useKerning = FALSE)
  tryCatch(code, finally = dev.off())
  readLines(file, skipNul = TRUE)
}

expect_drawn <- function(page, text) expect_true(any(grepl(text, page, fixed = TRUE, useBytes = TRUE)), label = text)

test_that("curves are drawn by R, in the data's coordinates", {
  page <- drawn({
    plot(fit, baselines = list(Pooled = hirano_imbens(y ~ t | x, study)), xlab = "Funds", main = "Growth")
    corners <- par("usr")
  })
  for (text in c("(Cluster 1)", "(Cluster 2)", "(Pooled)", "(Funds)", "(Growth)")) expect_drawn(page, text)
  expect_true(all(corners[c(1, 3)] < c(4, 4) & corners[c(2, 4)] > c(6, 18)))
  expect_drawn(drawn(plot(independence_weights(y ~ t | x, study), "slopes")), "(Slope of y)")
})

test_that("the axis of two labels names the event", {
  rows <- transform(study, passed = ifelse(y > median(y), "yes", "no"))
  expect_drawn(drawn(plot(cldrf(passed ~ t | x, rows))), "(Share with passed = yes)")
})

test_that("the checks are drawn on the current device, whose margins are left as they were", {
  page <- drawn({
    margins <- par("mar")
    plot(fit, "selection", dpi = 40)
    plot(independence_weights(y ~ t | x, study), "balance", dpi = 40)
    expect_identical(par("mar"), margins)
  })
  expect_gte(sum(grepl("/Width 280", page, useBytes = TRUE)), 2)
})

test_that("the call that a report shows holds none of the data that do.call() put in it", {
  called <- do.call(cldrf, list(y ~ t | x, study, weights = study$w, clusters = 1:2))
  expect_identical(code_of(called$call), "cldrf(formula = y ~ t | x, data = data, clusters = 1:2, weights = weights)")
  expect_match(format(called), "weighted by weights")
})

test_that("a few doses are drawn at their own values", {
  few <- cldrf(y ~ grade | x, transform(study, grade = findInterval(t, quantile(t, 1:3 / 4))), clusters = 1)
  drawn(table <- plot(few))
  expect_equal(table, curves(few, 0:3))
})

test_that("a report's call shows what the variables held, but for data", {
  model <- y ~ t | x
  counts <- 1:2
  mass <- study$w
  within <- "unit"
  page <- readLines(report(cldrf(model, study, counts, weights = mass, correlated_within = within), tempfile()))
  expect_match(page, "cldrf(formula = y ~ t | x, data = study, clusters = 1:2, weights = mass,", fixed = TRUE, all = FALSE)
  expect_match(page, "correlated_within = &#34;unit&#34;", fixed = TRUE, all = FALSE)
})

test_that("the rug has each cluster's percentiles", {
  ticks <- function(...) sum(grepl(" l +S$", drawn(plot(fit, ylim = c(0, 20), ...)), useBytes = TRUE))
  expect_identical(ticks() - ticks(rug = FALSE), 198L)
  rug <- ggplot2::layer_data(figure <- ggplot2::autoplot(fit), length(figure$layers))
  expect_equal(rug$x[rug$group == 2], unname(quantile(study$t[study$kind == 2], 1:99 / 100)), tolerance = 0.01)
})

test_that("autoplot draws the curves of every kind of result", {
  figure <- ggplot2::autoplot(fit, doses = 4:6, baselines = list(Pooled = hirano_imbens(y ~ t | x, study)))
  expect_equal(ggplot2::layer_data(figure, 2)[c("ymin", "ymax")], curves(fit, 4:6)[c("band_lower", "band_upper")], ignore_attr = TRUE)
  page <- drawn(print(figure))
  for (text in c("(Cluster 2)", "(Pooled)", "(All rows)")) expect_drawn(page, text)
  expect_drawn(drawn(print(ggplot2::autoplot(independence_weights(y ~ t | x, study), "slopes"))), "(Slope of y)")
  expect_drawn(drawn(print(ggplot2::autoplot(cldrf(y ~ I(count %/% 3) | x, study, groups = size)))), ": small)")
})

test_that("ratios are drawn on a log axis, against their reference", {
  drawn({
    table <- plot(fit, "contrast", reference = 5, scale = "ratio")
    expect_true(par("ylog"))
  })
  expect_equal(table, contrast(fit, 5, unique(table$dose), scale = "ratio"))
  figure <- ggplot2::autoplot(fit, "contrast", reference = 5, scale = "ratio")
  expect_equal(ggplot2::layer_data(figure, 4)$y, log10(table$estimate))
  expect_refused(plot(fit, scale = "ratio"), 'kind = "contrast"')
})

test_that("the figures of slopes and of sensitivity take R's names", {
  drawn({
    expect_no_error(plot(fit, "average_slope", by = ~x, at = 0:1, dpi = 30))
    expect_no_error(plot(fit, "sensitivity", cluster = 2, dpi = 30))
  })
  expect_refused(plot(fit, "sensitivity", cluster = 0), "one of 1, 2,")
})
