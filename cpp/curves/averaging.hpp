#pragma once

#include "curves/cluster.hpp"

namespace cldrf {

// Under the identity link the curve is linear in the outcome model, and needs only the means of Split::multipliers.
void average_linearly(const Vector& multipliers, Estimate& estimate);

// For each cluster, at each of its doses: the sum of its rows' means, and the sums of their slopes times each power of
// the GPS and times each multiplier.
struct AveragePass final : Pass {
  Assignment assignment;
  std::vector<DoseModel> dose_models;
  std::vector<OutcomeModel> models;
  std::vector<Vector> doses;
  CLDRF_FIELDS(assignment, dose_models, models, doses)

  Sums sum(Blocks& blocks) const override;
};

// Under another link each row's mean is averaged at some doses, and the curve is tabulated there on the link's scale.
void average_through_link(const Rows& rows, const Assignment& assignment, const std::vector<ClusterMoments>& moments,
                          std::vector<Estimate>& estimates);

}  // namespace cldrf
