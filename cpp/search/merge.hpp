#pragma once

#include "mixture/em.hpp"
#include "search/placement.hpp"

namespace cldrf {

// Groups of a mixture's components, numbered by their lowest mean outcome.
struct Partition {
  Indices group_of;  // each component's
  Indices labels;    // each row's group, or -1 where that is in doubt

  Index count() const { return std::ranges::max(group_of) + 1; }

  // The third rule: whether the `other` keeps these groups apart, though it may divide them further.
  bool is_kept_by(const Partition& other) const;

  // Whether nearly all rows have the same label in both.
  bool agrees_with(const Partition& other) const;
};

Partition partition_of(const Placement& placed, const Indices& group_of);

struct Merged {
  Partition modes;     // no single surface explains any two
  Partition clusters;  // and their curves differ in shape
};

// Components are not clusters: odd noise or an odd surface needs several.
Merged merge_components(const Subsample& sample, const Fitted& fit);

// Numbers the groups that have these `leaders`, so that nothing after depends on which start won a tie.
Indices numbered(Indices leaders, const Fitted& fit);

}  // namespace cldrf
