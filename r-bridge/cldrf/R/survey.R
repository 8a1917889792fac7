# A design of the survey package as the data: its weights, and the strata and units of its first stage.

# Up to here a finite-population correction would shorten an interval by 5% at most.
most_sampled <- 0.1

is_survey <- function(data) inherits(data, c("survey.design", "svyrep.design"))

# Gives the `data`, and the quosures of the design's columns in them as `extras`.
read_survey <- function(design, extras, estimator) {
  refuse_unhonoured(design)
  data <- checked_data(design)
  strata <- design$strata[[1]]
  units <- design$cluster[[1]]
  weights <- unname(1 / design$prob)
  parts <- list(
    weights = list(name = c(colnames(design$allprob), "weights")[1], values = weights),
    strata = if (design$has.strata) list(name = names(design$strata)[1], values = strata),
    correlated_within = if (anyDuplicated(units)) list(name = names(design$cluster)[1], values = units)
  )
  grouping <- function(values) match(values, values)
  is_same <- list(
    weights = function(column) isTRUE(all.equal(as.vector(column), weights)),
    strata = function(column) identical(grouping(column), grouping(strata)),
    correlated_within = function(column) identical(grouping(paste(strata, column)), grouping(units))
  )
  own <- list()
  for (role in names(parts)) {
    if (!is_absent(extras[[role]])) {
      refuse("A survey design brings its own ", role, ". Leave that argument out, or give a data frame.")
    }
    if (is.null(part <- parts[[role]])) next
    if (!role %in% names(extras)) {
      refuse(estimator, "() cannot allow for this survey design's ", role, ". Use cldrf() or a design without them.")
    }
    # The user's own column serves where it says the same, so that results and new rows know it by its name.
    name <- part$name
    if (!(name %in% names(data) && is_same[[role]](data[[name]]))) {
      name <- utils::tail(make.unique(c(names(data), if (role == "weights") role else name)), 1)
      data[[name]] <- part$values
    }
    own[[role]] <- rlang::new_quosure(as.name(name), emptyenv())
  }
  list(data = data, extras = own)
}

refuse_unhonoured <- function(design) {
  lacks <- function(what, cure) refuse("cldrf cannot allow for this survey design's ", what, ". ", cure)
  anew <- "Call svydesign() with only ids, strata and weights."
  if (inherits(design, "svyrep.design")) lacks("replicate weights", anew)
  if (inherits(design, "pps") || !(is.null(design$pps) || isFALSE(design$pps))) lacks("pps sampling", anew)
  if (!inherits(design, "survey.design2")) lacks(paste("class", quoted(class(design)[1])), anew)
  if (!is.data.frame(design$variables)) lacks("database", "Read the rows into a data frame first.")
  if (!is.null(design$postStrata)) {
    lacks("calibration", "Give its weights() to a new svydesign(), which takes them as known.")
  }
  if (!is.null(design$fpc$popsize) && max(design$fpc$sampsize[, 1] / design$fpc$popsize[, 1]) > most_sampled) {
    lacks(
      "finite-population correction",
      paste("Its intervals are for the process behind the population, and so are wider.", anew)
    )
  }
}
