#pragma once

#include "pipeline/stages.hpp"

namespace cldrf {

// Refuses a cluster with too few rows for this outcome model, or whose dose does not vary.
void require_fittable(const Clusters& clusters, const Specification& specification);

}  // namespace cldrf
