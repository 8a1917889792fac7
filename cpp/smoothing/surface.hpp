#pragma once

#include "dose/model.hpp"
#include "rows/subsample.hpp"
#include "smoothing/fit.hpp"

namespace cldrf {

// How the covariates enter an outcome model.
enum class Adjustment { kFlexible, kLinear, kThroughGps };

// What the user asked of the outcome model.
struct Specification {
  std::optional<std::vector<Powers>> powers;  // fixes the terms in the dose and the GPS
  Adjustment adjustment = Adjustment::kFlexible;
  Link link = Link::kIdentity;
  std::vector<Factor> modifiers;  // of the covariates: the slope varies with them, unpenalised
};

struct Surface {
  PenalisedFit fit;
  Array expected_dose;  // of the sample's rows, if the adjustment is flexible
};

// Makes the bases, the indices and the variances on a sample, which stands for `growth` times as many rows. It leaves
// out the terms that would count for nothing even among those. Without a dose model there is no GPS.
Surface choose_surface(const Subsample& sample, double growth, const Specification& specification,
                       const std::optional<DoseModel>& dose);

// The same rows with other weights, which count as they stand.
Subsample reweighted(Subsample sample, const Array& weight);

}  // namespace cldrf
