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

// Whether each cluster is the likeliest of enough units.
bool has_enough_units(const Pilot& pilot, const UnitMixture& mixture, const Indices& cluster_of);

// The best for each number of clusters up to `reach`, and for any more that BIC leads to, in rising order.
std::vector<Finding> search_units(const Pilot& pilot, Index reach, Runtime& runtime);

// The fit that the labels of the sample's rows lead to.
Finding follow_labels(const Pilot& pilot, const Subsample& sample, Index labels);

// By how much BIC prefers the best with several distinct clusters to the best with one.
std::optional<double> preference_for_several(const std::vector<Finding>& found);

// The same units with outcomes drawn from their fit as one component.
Pilot simulated(Pilot pilot, Random random);

}  // namespace cldrf::panel
