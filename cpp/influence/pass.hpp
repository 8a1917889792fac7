#pragma once

#include "curves/cluster.hpp"
#include "rows/sampling.hpp"

namespace cldrf {

// The last pass: everything that the sandwich needs from the rows. The equations come in parts, one for each cluster
// and then the mixture's scores.
struct InfluencePass final : Pass {
  Assignment assignment;
  std::vector<Estimate> estimates;
  Standardisation outcome;
  Sampling sampling;
  bool thinned = false;
  CLDRF_FIELDS(assignment, estimates, outcome, sampling, thinned)
  Memo leverages;  // which all tasks share

  // Each cluster's sums: how its equations move with the dose model, the mixture and each profile bound.
  enum ClusterSum { kByDose, kByMixture, kByBounds, kClusterSums };

  Index parts() const { return count_of(estimates) + 1; }
  Index cluster_sum(Index cluster, ClusterSum sum) const { return cluster * kClusterSums + sum; }
  Index few_units(Index cluster) const;  // the first of its sums, as FewUnits lists them
  Index meat() const { return few_units(count_of(estimates)); }

  Sums sum(Blocks& blocks) const override;
  bool reads_twice() const { return estimates[0].absorption && estimates[0].absorption->nested; }
  bool by_unit() const override { return sampling.with_units || reads_twice(); }
};

}  // namespace cldrf
