test_that("tidy gives the tables under broom's names", {
  table <- tidy(fit, "curves", 4:5, conf.level = 0.9)
  expect_equal(table[c("std.error", "conf.low")], curves(fit, 4:5, 0.9)[c("se", "lower")], ignore_attr = TRUE)
  expect_false("conf.low" %in% names(tidy(fit, "coefficients", conf.int = FALSE)))
  ours <- tidy(ate(y ~ flag | x, study, "regression"))
  expect_equal(ours$estimate, coef(lm(y ~ flag + x, study))[["flagTRUE"]])
  expect_identical(ours$term, "flag")
  expect_identical(glance(fit), data.frame(nobs = 300L, n_dropped = 0L, n_clusters = 2L, converged = TRUE))
})

test_that("augment keeps each row in its place, and refuses rows that have moved", {
  study$y[2] <- NA
  gappy <- quietly(cldrf(y ~ t | x, study))
  rows <- augment(gappy, tibble::as_tibble(study))
  expect_s3_class(rows, "tbl_df")
  expect_identical(rows$.cluster, factor(replace(study$kind, 2, NA)))
  expect_equal(rows$.fitted + rows$.resid, study$y)
  expect_equal(rows$.membership_2, replace(study$kind - 1, 2, NA), tolerance = 1e-3)
  expect_refused(augment(gappy, study[order(study$t), ]), "in their order")
  expect_equal(augment(fit, newdata = study[3:4, c("t", "x")])$.fitted, unname(predict(fit)[3:4]))
  weighted <- independence_weights(y ~ t | x, study[-2, ], penalty = 1)
  expect_identical(augment(weighted)$.weight, weights(weighted))
})

test_that("modelsummary shows each cluster's average slope beside other models", {
  models <- list(
    lm(y ~ t + x, study), cldrf(y ~ t | x, study, terms = "t", adjust = "linear", clusters = 1),
    read_cldrf(write_cldrf(fit, tempfile())), cldrf(y ~ t | x, study, groups = size),
    independence_weights(y ~ t | x, study, penalty = 1), ate(y ~ flag | x, study)
  )
  table <- modelsummary::modelsummary(models, "data.frame", statistic = "conf.int", stars = TRUE)
  cell <- function(term, model) table[table$term == term, paste0("(", model, ")")]
  expect_identical(sub("[*+]+", "", cell("t", 2)[1]), sub("[*+]+", "", cell("t", 1)[1]))
  expect_identical(cell("t (cluster 2)", 3)[2], with(average_slope(fit)[2, ], sprintf("[%.3f, %.3f]", lower, upper)))
  expect_true(all(nzchar(c(cell("t (small)", 4), cell("t", 5), cell("flag", 6)))))
  expect_identical(unlist(cell("Num.Obs.", 1:6), use.names = FALSE), rep("300", 6))
})
