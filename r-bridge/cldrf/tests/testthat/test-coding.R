test_that("a code for missing is refused in R's words, also beneath a term, until it is declared", {
  coded <- transform(study, w = replace(w, 1:9, 9999))
  for (formula in c(y ~ t | w, y ~ t | log(w), y ~ t | w:x, log(w) ~ t)) {
    expect_refused(hirano_imbens(formula, coded), "missing = c(9999). If not, give missing = list('w' = NULL)")
    expected <- curves(hirano_imbens(formula, study[-(1:9), ]))
    for (missing in list(9999, list(w = c(-1, 9999), count = 0))) {
      expect_equal(curves(quietly(hirano_imbens(formula, coded, missing = missing))), expected)
    }
    expect_identical(nobs(hirano_imbens(formula, coded, missing = list(w = NULL))), 300L)
  }
  expect_refused(hirano_imbens(y ~ t, coded, missing = list(v = 1)), "no column 'v'")
})

test_that("codes apply to the data and to new rows, never to what is computed from them", {
  rows <- transform(study, count = count + 1, size = replace(size, 1, "refused"))
  coded <- quietly(cldrf(y ~ t | log(count) + size, rows, missing = c(0, "refused"), clusters = 1))
  expect_identical(coded$n_dropped, 1L)
  expect_identical(unname(is.na(predict(coded, data.frame(t = 5, count = 0:1, size = "small")))), c(TRUE, FALSE))
})

test_that("a term is not computed from the codes of a variable outside the data", {
  age <- replace(study$count, 1:9, -99)
  expect_refused(hirano_imbens(y ~ t | I(age^2), study, missing = -99), "Make it a column of data")
  expect_identical(quietly(hirano_imbens(y ~ t | age, study, missing = -99))$n_dropped, 9L)
})

test_that("a Stata column is a category only if all its values have labels", {
  study$region <- haven::labelled(study$unit %% 4, c(North = 0, Other = 1, Other = 2, South = 3))
  study$age <- haven::labelled(study$count, c(`or older` = max(study$count)))
  haven::write_dta(study, file <- tempfile(fileext = ".dta"))
  rows <- haven::read_dta(file)
  expect_named(dose_model(y ~ t | region + age, rows), c("intercept", paste0("region=", c("Other (1)", "Other (2)", "South")), "age"))
  expect_as_lm(dose_model(y ~ t | region * age, rows), lm(t ~ factor(unit %% 4) * count, study))
  labelled <- cldrf(y ~ t | region + age, rows, clusters = 1)
  top <- which.max(study$count)
  expect_equal(unname(predict(labelled, rows[top, ])), unname(predict(labelled)[top]))
})

test_that("SPSS's own missing values are missing, and two labels keep their meaning", {
  study$age <- haven::labelled_spss(replace(study$count, 1:2, c(97, -5)), na_values = 97, na_range = c(-9, -1))
  expect_identical(quietly(hirano_imbens(y ~ t | sqrt(age), study))$n_dropped, 2L)
  study$smokes <- haven::labelled(2 - study$flag, c(Yes = 1, No = 2))
  expect_equal(ate(y ~ smokes | x, study)$estimate, ate(y ~ flag | x, study)$estimate)
  expect_equal(curves(cldrf(smokes ~ t | x, study)), curves(cldrf(flag ~ t | x, study)))
})

test_that("text that is nearly all distinct, or dates, is no category unless it is made one", {
  study$name <- paste0("n", seq_len(300) %% 160)
  study$day <- format(as.Date("2020-01-01") + study$unit, "%d/%m/%Y")
  expect_refused(cldrf(y ~ t | name, study), "For categories, use factor(name)")
  expect_refused(cldrf(y ~ t | day, study), "as.Date()")
  expect_length(dose_model(y ~ t | factor(day), study), 50)
})

test_that("dates name their groups, and new rows must keep the fit's clock", {
  study$day <- as.Date("2020-01-01") + study$unit
  study$wave <- as.Date("2020-01-01") + study$kind
  dated <- cldrf(y ~ t | day, study, groups = wave)
  expect_identical(curves(dated, 5)$group, c("2020-01-02", "2020-01-03"))
  expect_equal(predict(dated, study[1:2, ]), predict(dated)[1:2])
  expect_refused(predict(dated, transform(study, day = as.POSIXct(day))), "'day' must be a Date")
})
