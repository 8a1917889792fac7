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
