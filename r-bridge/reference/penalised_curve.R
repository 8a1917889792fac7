# A penalised regression with given columns and variances, fitted by mgcv and averaged over the rows at some doses.

# `at_doses` stacks the designs with every row at each dose. The columns `gps` are a normal dose model's density.
penalised_curve <- function(outcome, dose, covariates, doses, design, at_doses, weights, ridge, shrinkage, gps, link) {
  family <- switch(link, identity = gaussian(), log = quasipoisson(), logit = quasibinomial())
  n <- length(outcome)
  at <- rep(seq_along(doses), each = n)
  # On this scale every penalty is one or zero.
  to_unit <- diag(1 / sqrt(ifelse(ridge > 0, ridge, 1)), length(ridge))
  design <- design %*% to_unit
  at_doses <- at_doses %*% to_unit
  penalty <- if (any(ridge > 0)) list(x = list(diag(as.numeric(ridge > 0)), sp = 1))
  regress <- function(x) {
    mgcv::gam(outcome ~ 0 + x, family, weights = weights, paraPen = penalty, scale = 1,
              control = mgcv::gam.control(epsilon = 1e-12))
  }
  means <- function(model, x) matrix(family$linkinv(x %*% coef(model)), n)

  model <- regress(design)
  rows <- means(model, at_doses)
  gradient <- rowsum(family$mu.eta(c(at_doses %*% coef(model))) * at_doses, at) / n
  # Each row moves the curve through the coefficients (HC2), through the average and through the dose model.
  bread <- model$Vp
  leverage <- pmin(model$weights * rowSums(design %*% bread * design), 0.95)
  scores <- weights * (outcome - fitted(model)) / sqrt(1 - leverage) * design
  influence <- scores %*% bread %*% t(gradient) + scale(rows, scale = FALSE) / n
  if (length(gps)) {
    influence <- influence + through_gps(dose, cbind(1, covariates), function(ratio) {
      design[, gps] <- design[, gps] * ratio(dose)
      at_doses[, gps] <- at_doses[, gps] * ratio(doses[at])
      colMeans(means(regress(design), at_doses))
    })
  }
  # Under even noise this is what Vp adds to Ve.
  bias <- c((gradient %*% bread %*% to_unit)^2 %*% shrinkage)
  list(curve = colMeans(rows), se = sqrt(colSums(influence^2) + bias))
}

# `curve_with` takes the function by which a change of the dose model multiplies the GPS.
through_gps <- function(dose, x, curve_with, step = 1e-4) {
  model <- lm.fit(x, dose)
  sigma <- sqrt(mean(model$residuals^2))
  x <- qr.Q(model$qr) * sqrt(length(dose))
  score <- model$residuals / sigma
  density <- function(t, move) {
    dnorm(t, model$fitted.values + sigma * c(x %*% move[-1]), sigma * exp(move[1]), log = TRUE)
  }
  moved <- function(move) curve_with(function(t) exp(density(t, move) - density(t, 0 * move)))
  slopes <- apply(step * diag(ncol(x) + 1), 2, function(move) (moved(move) - moved(-move)) / (2 * step))
  cbind((score^2 - 1) / 2, score * x) %*% t(slopes) / length(dose)
}
