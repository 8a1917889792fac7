# Two clusters far apart, with a column of each kind.
study <- local({
  set.seed(1)
  n <- 300
  x <- rnorm(n)
  t <- 5 + x / 2 + rnorm(n)
  kind <- rep(1:2, length.out = n)
  data.frame(
    y = ifelse(kind == 1, t, 20 - t / 2) + x + rnorm(n, sd = 0.5), t, x, kind,
    count = rpois(n, 4), flag = runif(n) < 0.4, w = runif(n, 1, 2), unit = rep(1:50, 6),
    size = sample(c("small", "medium", "large"), n, TRUE)
  )
})

fit <- cldrf(y ~ t | x, study)

# The dose model is least squares on the covariates, so lm() says how they must have been coded.
dose_model <- function(formula, data = study, ...) {
  table <- coef(hirano_imbens(formula, data, ...))
  table <- table[table$model == "dose" & table$term != "sigma", ]
  setNames(table$estimate, table$term)
}

plain <- function(formula, data = study, ...) cldrf(formula, data, terms = "t", adjust = "linear", clusters = 1, ...)

expect_as_lm <- function(ours, theirs) expect_equal(sort(unname(ours)), sort(unname(coef(theirs))))

expect_refused <- function(code, message) expect_error(code, message, fixed = TRUE, class = "cldrf_input_error")
