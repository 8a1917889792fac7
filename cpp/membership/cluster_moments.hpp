#pragma once

#include "dose/model.hpp"
#include "membership/assignment.hpp"
#include "rows/source.hpp"
#include "terms/distribution.hpp"

namespace cldrf {

// The first pass over the clusters: each one's size, its distribution of doses, and the sums for its dose model.
struct ClusterMomentPass final : Pass {
  Assignment assignment;
  Histogram histogram;
  CLDRF_FIELDS(assignment, histogram)

  Sums sum(Blocks& blocks) const override;
};

struct ClusterSize {
  double rows = 0;       // the sum of memberships
  double weight = 0;     // and of weighted memberships
  double effective = 0;  // rows, given unequal weights
  double mean_outcome = 0;
  double certainty = 0;  // a member's average membership
  double units = 0;      // the sum of the panel units' memberships
  CLDRF_FIELDS(rows, weight, effective, mean_outcome, certainty, units)
};

struct ClusterMoments {
  ClusterSize size;
  Matrix gram;  // of dose_terms()
  Distribution doses;
};

std::vector<ClusterMoments> cluster_moments(const Rows& rows, const Assignment& assignment, const Histogram& histogram);

}  // namespace cldrf
