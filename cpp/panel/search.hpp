#pragma once

#include "base/random.hpp"
#include "base/selection.hpp"
#include "panel/pilot.hpp"

namespace cldrf::panel {

struct Finding {
  UnitFit fit;
  Indices cluster_of;  // each component's
  Tried tried;
};

// The best for each number of clusters that was met, in rising order. It adds components as far as BIC leads, and until
// it has met `reach` clusters.
std::vector<Finding> search_units(const Pilot& pilot, Index reach, Runtime& runtime);

// The fit that the labels of the sample's rows lead to.
Finding follow_labels(const Pilot& pilot, const Subsample& sample, Index labels);

// By how much BIC prefers the best with several distinct clusters to the best with one.
std::optional<double> preference_for_several(const std::vector<Finding>& found);

// The same units with outcomes drawn from their fit as one component.
Pilot simulated(Pilot pilot, Random random);

}  // namespace cldrf::panel
