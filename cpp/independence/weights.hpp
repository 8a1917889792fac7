#pragma once

#include "base/fields.hpp"
#include "base/runtime.hpp"
#include "independence/rows.hpp"

namespace cldrf::independence {

struct WeightOptions {
  double penalty = 0;
  std::uint64_t seed = 0;     // places the approximation's landmarks
  Index exact_up_to = 10000;  // distinct rows; they take 6 bytes a pair
};

struct Weights {
  Array weights;     // mean 1; they include the base weights
  double criterion;  // without the penalty; an estimate unless `exact`
  double ess;
  double gap;  // the duality gap of the programme that was solved
  bool exact;
  CLDRF_FIELDS(weights, criterion, ess, gap, exact)
};

// Weights under which the dose is independent of the covariates, and both keep their distributions.
// The answer depends on the units, so both should be standardised.
Weights find_weights(const Inputs& rows, const WeightOptions& options, Runtime& runtime);

}  // namespace cldrf::independence
