#pragma once

#include "base/selection.hpp"
#include "binary/arms.hpp"

namespace cldrf::binary {

// In the user's units, with the clusters in no particular order.
struct ClusterEffects {
  Vector effects, shares, mean_outcomes;
  Matrix covariance;         // of the effects, with the mixture's uncertainty
  Matrix means, deviations;  // features × clusters
  Matrix memberships;        // rows × clusters
  Indices features;          // those that vary and do not repeat others
  std::vector<Tried> selection;
  double one_cluster = 0;  // its BIC
  Vector freedom;          // as in Sandwich
  bool converged = false;
  CLDRF_FIELDS(effects, shares, mean_outcomes, covariance, means, deviations, memberships, features, selection,
               one_cluster, freedom, converged)
};

// A Gaussian mixture on the table's covariates, then least squares on the memberships in each arm. BIC chooses among
// the rising `counts` of clusters. If `stops_early`, the search ends after two that do not improve it.
ClusterEffects three_stage(const Table& table, const Indices& counts, bool stops_early, std::uint64_t seed,
                           Runtime& runtime);

}  // namespace cldrf::binary
