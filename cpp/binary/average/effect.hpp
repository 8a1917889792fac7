#pragma once

#include "binary/average/formula.hpp"

namespace cldrf::binary {

struct AverageEffect {
  double estimate = 0, se = 0;
  Vector freedom;             // as in Sandwich
  Vector propensity;          // each row's, by the logit
  Indices set_aside;          // covariates that are constant or repeat others
  ByArm<Indices> unmodelled;  // those that do so only within an arm
  ByArm<bool> separated{};
  bool complete = false;
  Index culprit = 0;
  CLDRF_FIELDS(estimate, se, freedom, propensity, set_aside, unmodelled, separated, complete, culprit)
};

// The estimate is meaningless if trimming empties an arm, or separation leaves it unidentified: the caller checks.
AverageEffect average_effect(const Table& table, const EffectOptions& options, Runtime& runtime);

}  // namespace cldrf::binary
