#pragma once

#include "panel/pilot.hpp"

namespace cldrf::panel {

// The fewest units from which a cluster's curve gets an interval.
inline constexpr Index kLeastUnits = 3;

// The units that are likeliest in each group of components. `shares` are their posteriors.
Indices likeliest_counts(const Eigen::ArrayXXd& shares, const Indices& group_of);

// Components are not clusters: odd levels, or a skewed spread of slopes, need several. Each gives a component's group.
struct Groups {
  Indices large;     // a component with too few units has joined its nearest
  Indices clusters;  // and any two differ in shape, and have a valley between them
};

// Without `tested`, the clusters are left empty.
Groups merge_components(const Pilot& pilot, const UnitMixture& mixture, bool tested);

}  // namespace cldrf::panel
