#pragma once

#include "rows/subsample.hpp"
#include "terms/ladder.hpp"

namespace cldrf {

// In deviations. A score that only ranks candidates counts a wilder value as lying here.
inline constexpr double kFarOutcome = 5, kFarValue = 4;

auto winsorised(const auto& values, double most) { return values.max(-most).min(most); }

// The covariates' terms that a mixture may have. Among many covariates, only the most promising.
struct Vocabulary {
  std::vector<Ladder> covariates;  // squares, splines and products
  std::vector<Ladder> modifiers;   // dose × covariate, then dose × its splines
  std::vector<Terms> variables;    // the linear terms of each covariate that may be singled out
  Indices curved;                  // the slots of the covariates that may bend
  Terms linear;                    // of every covariate that a search uses
};

// The linear terms of each covariate, with a category's indicators together. A category of many levels is left out.
std::vector<Terms> variables_of(const Subsample& sample);

Vocabulary vocabulary_of(const Subsample& sample);

// One if the outcome rises with this slot, else minus one. Whatever reads a slot from one end reads it in this
// direction, so that its sign changes nothing.
double orientation(const Subsample& sample, Index slot);

Ladder oriented_splines(const Subsample& sample, Index slot, Index rungs);

}  // namespace cldrf
