# A yes/no treatment. Every derivative is numerical, so that no formula is shared with the core.

# The estimates' standard errors, from a row of `influence` for each row of data. With units, the part that is a
# weighted regression's `contrasts` gets Bell and McCaffrey's correction, and the rest gets that of a mean.
errors_by_unit <- function(influence, units, design, weights, residuals, contrasts) {
  if (length(units) == 0) return(sqrt(colSums(influence^2)))
  design <- sqrt(weights) * design
  bread <- solve(crossprod(design))
  totals <- lapply(split(seq_along(units), units, drop = TRUE), function(rows) {
    own <- design[rows, , drop = FALSE]
    hat <- eigen(own %*% bread %*% t(own), symmetric = TRUE)
    as_mean <- 1 / sqrt(1 - sum(weights[rows]) / sum(weights))
    stretch <- if (sum(hat$values) > 0.005) 1 / sqrt(1 - hat$values) else as_mean
    more <- hat$vectors %*% ((stretch - as_mean) * crossprod(hat$vectors, sqrt(weights[rows]) * residuals[rows]))
    as_mean * colSums(influence[rows, , drop = FALSE]) + drop(crossprod(own %*% bread %*% contrasts, more))
  })
  sqrt(colSums(do.call(rbind, totals)^2))
}

# Each row's influence on parameters that make each column of equations(parameters) sum to zero.
stacked_influence <- function(equations, parameters) {
  jacobian <- vapply(seq_along(parameters), function(j) {
    nudge <- replace(0 * parameters, j, 1e-5 * max(abs(parameters[j]), 1))
    colSums(equations(parameters + nudge) - equations(parameters - nudge)) / (2 * nudge[j])
  }, parameters)
  -equations(parameters) %*% t(solve(jacobian))
}

# The coefficient of the formula's first term, with its HC2 or CR2 error.
regression_effect <- function(formula, weights, units) {
  environment(formula) <- list2env(list(weights = weights), parent = environment(formula))
  model <- lm(formula, weights = weights)
  design <- model.matrix(model)
  bread <- solve(crossprod(design, weights * design))
  influence <- design %*% bread[, 2] * weights * resid(model) / if (length(units)) 1 else sqrt(1 - hatvalues(model))
  list(estimate = coef(model)[[2]],
       se = errors_by_unit(influence, units, design, weights, resid(model), diag(ncol(design))[, 2]))
}

weighting_effect <- function(y, d, x, z, logit, weights, kept, units, method, on_treated) {
  arm_model <- function(arm) lm.wfit(x, y, weights * kept * (d == arm))$coefficients
  parts <- rep(c("means", "logit", "untreated", "treated"), c(2, ncol(z), ncol(x), ncol(x)))
  equations <- function(parameters) {
    given <- split(parameters, parts)
    p <- plogis(drop(z %*% given$logit))
    fitted <- cbind(x %*% given$untreated, x %*% given$treated)
    arms <- cbind(1 - d, d)
    target <- if (on_treated) d else 1
    inverse <- arms / cbind(1 - p, p) * (if (on_treated) p else 1)
    means <- matrix(given$means, length(y), 2, byrow = TRUE)
    arm_means <- switch(method,
      ipw = inverse * y - target * means,
      ipw_normalised = inverse * (y - means),
      aipw = target * (fitted - means) + inverse * (y - fitted)
    )
    residuals <- kept * arms * (y - fitted)
    weights * cbind(kept * arm_means, z * (d - p), x * residuals[, 1], x * residuals[, 2])
  }
  # The equations are linear in the two means.
  at <- function(mean) colSums(equations(c(mean, mean, logit, arm_model(0), arm_model(1))))[1:2]
  means <- at(0) / (at(0) - at(1))
  influence <- stacked_influence(equations, c(means, logit, arm_model(0), arm_model(1)))[, 1:2] %*% c(-1, 1)
  p <- plogis(drop(z %*% logit))
  inverse <- weights * kept * ifelse(d == 1, 1 / p, 1 / (1 - p)) * (if (on_treated) p else 1)
  residuals <- y - if (method == "aipw") ifelse(d == 1, x %*% arm_model(1), x %*% arm_model(0)) else 0
  residuals <- residuals - ave(inverse * residuals, d) / ave(inverse, d)
  if (method != "aipw") x <- x[, 1, drop = FALSE]
  centre <- apply(x, 2, weighted.mean, weights * kept * (d | !on_treated))
  list(estimate = diff(means),
       se = errors_by_unit(influence, units, cbind((1 - d) * x, d * x), inverse, residuals, c(-centre, centre)))
}

average_effect <- function(outcome, d, covariates, propensity_covariates, method, estimand, trim, weights, units) {
  x <- scale(covariates)
  z <- cbind(1, scale(propensity_covariates))
  logit <- glm.fit(z, d, weights, family = quasibinomial(), control = list(epsilon = 1e-14, maxit = 100))
  kept <- logit$fitted.values > trim[1] & logit$fitted.values < trim[2]
  on_treated <- estimand == "att"
  effect <- if (method %in% c("ipw", "ipw_normalised", "aipw")) {
    weighting_effect(outcome, d, cbind(1, x), z, coef(logit), weights, kept, units, method, on_treated)
  } else {
    x <- sweep(x, 2, apply(x, 2, weighted.mean, weights * kept * (d | !on_treated)))[kept, , drop = FALSE]
    y <- outcome[kept]
    d <- d[kept]
    formula <- switch(method, difference = y ~ d, regression = y ~ d + x, interacted = y ~ d * x)
    regression_effect(formula, weights[kept], if (length(units)) units[kept])
  }
  c(effect, list(propensity = logit$fitted.values))
}

# Plain EM from the memberships `start`, without the core's faint prior, then least squares on the memberships.
three_stage <- function(outcome, d, features, start, weights, units) {
  x <- cbind(1, scale(features))
  statistics <- x[, row(diag(ncol(x)))] * x[, col(diag(ncol(x)))]
  distinct <- which(lower.tri(diag(ncol(x)), diag = TRUE))
  clusters <- seq_len(ncol(start))
  bayes <- function(moments) {
    joint <- apply(matrix(moments, ncol = ncol(start)), 2, function(sums) {
      second <- replace(diag(0, ncol(x)), distinct, sums / sums[1])
      mean <- second[-1, 1]
      covariance <- (second + t(second) - diag(diag(second)))[-1, -1] - tcrossprod(mean)
      sums[1] * exp(-mahalanobis(x[, -1, drop = FALSE], mean, covariance) / 2) / sqrt(det(covariance))
    })
    joint / rowSums(joint)
  }
  shared_out <- function(membership) do.call(cbind, lapply(clusters, function(k) membership[, k] * statistics[, distinct]))
  membership <- start
  for (step in 1:5000) {
    moments <- colSums(weights * shared_out(membership)) / sum(weights)
    if (max(abs(membership - (membership <- bayes(moments)))) < 1e-10) break
  }
  second_stage <- length(moments) + seq_len(2 * ncol(start))
  equations <- function(parameters) {
    membership <- bayes(parameters[-second_stage])
    design <- cbind(d * membership, membership)
    residuals <- drop(outcome - design %*% parameters[second_stage])
    weights * cbind(sweep(shared_out(membership), 2, parameters[-second_stage]), design * residuals)
  }
  coefficients <- lm.wfit(cbind(d * membership, membership), outcome, weights)$coefficients
  influence <- stacked_influence(equations, c(moments, coefficients))[, second_stage[clusters], drop = FALSE]
  design <- cbind(d * membership, membership)
  errors <- errors_by_unit(influence, units, design, weights, drop(outcome - design %*% coefficients),
                           diag(ncol(design))[, clusters, drop = FALSE])
  list(estimate = coefficients[clusters], se = errors, membership = membership)
}
