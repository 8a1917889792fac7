#pragma once

#include "base/loop.hpp"
#include "panel/likelihood.hpp"

namespace cldrf::panel {

// Gives likelihood_sums(), wherever the units are.
using Scorer = std::function<Sums(const UnitMixture&, Index detail)>;

Scorer scorer_of(const UnitBlocks& blocks);
Scorer scorer_of(const Rows& rows);

struct UnitFit {
  UnitMixture mixture;
  Run run;  // its objective is the log-likelihood

  // A component's own parameters cost more where units are few, as in AICc.
  double bic(double units) const;
};

// BFGS on the likelihood, with weak priors that keep each parameter finite. `tolerance` is of the log-likelihood.
UnitFit ascend(const Scorer& scorer, UnitMixture start, Index most_steps, double tolerance);

// The same on units in memory, as closely as a comparison of fits needs.
UnitFit ascend(const UnitBlocks& blocks, UnitMixture start);

// The observed information, with that of the priors.
Matrix information_of(const Scorer& scorer, const UnitMixture& mixture);

}  // namespace cldrf::panel
