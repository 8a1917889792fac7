#pragma once

#include "pipeline/stages.hpp"

namespace cldrf {

// Refuses a cluster with too few rows for this outcome model, or whose dose does not vary.
void require_fittable(const Clusters& clusters, const Specification& specification);
void require_dose_within_effects(const Estimate& estimate, const std::string& name);

// Each cluster's dose model. With `corrected`, a variance has n - p degrees of freedom.
std::vector<DoseModel> dose_models_of(const Study& study, const Clusters& clusters, Family family, bool corrected);

}  // namespace cldrf
