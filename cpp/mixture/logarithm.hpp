#pragma once

#include "mixture/recording.hpp"

namespace cldrf {

// The logarithm of the outcome, standardised again. Clusters are the same on any scale, but are best sought on the one
// where effects and noise add.
struct Logarithm {
  double origin = 0;  // the user's zero, or for counts a little below it
  double least = 0;   // distance from it
  Standardisation standardisation;
  double step = 0;  // of the outcome itself
  CLDRF_FIELDS(origin, least, standardisation, step)

  auto of(const auto& outcome) const { return standardisation.standardise((outcome - origin).max(least).log()); }
};

// Absent unless the outcome is never negative, and widely spread.
std::optional<Logarithm> logarithm_of(const Subsample& sample, const Recording& recording);

// With the step that the logarithm has among low outcomes.
Recording on_scale_of(const Logarithm& logarithm, Recording recording);

// What puts a log-likelihood in the user's units of the outcome.
double log_jacobian(const Subsample& sample, const Recording& recording, const std::optional<Logarithm>& logarithm);

}  // namespace cldrf
