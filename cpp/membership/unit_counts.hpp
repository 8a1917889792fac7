#pragma once

#include "membership/assignment.hpp"
#include "rows/source.hpp"

namespace cldrf {

// For each cluster, the sum of the panel units' memberships.
struct UnitCountPass final : Pass {
  Assignment assignment;
  CLDRF_FIELDS(assignment)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return true; }
};

Vector unit_counts(const Rows& rows, const Assignment& assignment);

}  // namespace cldrf
