#pragma once

#include "curves/cluster.hpp"

namespace cldrf {

// The last pass: everything that the sandwich needs from the rows. The equations come in parts, one for each cluster
// and then the mixture's scores.
struct InfluencePass final : Pass {
  Assignment assignment;
  std::vector<Estimate> estimates;
  Standardisation outcome;
  bool with_units = false;
  bool thinned = false;
  CLDRF_FIELDS(assignment, estimates, outcome, with_units, thinned)

  // Each cluster's sums: how its equations move with the dose model, the mixture and each profile bound.
  enum ClusterSum { kByDose, kByMixture, kByBounds, kClusterSums };

  Index parts() const { return count_of(estimates) + 1; }
  Index cluster_sum(Index cluster, ClusterSum sum) const { return cluster * kClusterSums + sum; }
  Index unit_count() const { return count_of(estimates) * kClusterSums; }
  Index meat(Index a, Index b) const { return unit_count() + 1 + a * parts() + b; }

  Sums sum(Blocks& blocks) const override;
  bool reads_twice() const { return estimates[0].absorption && estimates[0].absorption->nested; }
  bool by_unit() const override { return with_units || reads_twice(); }
};

}  // namespace cldrf
