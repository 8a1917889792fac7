#pragma once

#include "curves/cluster.hpp"
#include "smoothing/surface.hpp"

namespace cldrf {

// A pass over the clusters for their outcome models.
struct OutcomePass final : Pass {
  Assignment assignment;
  std::vector<DoseModel> doses;
  std::vector<WorkingStep> steps;
  std::vector<MomentBins> bins;
  Standardisation outcome;

  CLDRF_FIELDS(assignment, doses, steps, bins, outcome)

  // Each cluster has its WorkingSums, then those of Split::multipliers, and the bins of its expected dose.
  enum Sum { kMultipliers = WorkingSums::kSums, kBins, kSums };

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return std::ranges::any_of(steps, &WorkingStep::by_unit); }
};

// The 1st to the 99th.
Vector percentiles_of(const Distribution& doses, const Features& features);

// Sets the curve's knots of the expected dose, and returns bins for it. `gram` is of dose_terms().
MomentBins span_expected_dose(const Matrix& gram, double rows, Curve& curve);

// Each cluster's outcome model, and its average over the cluster's rows. A `pilot` gives the fit to all a better start.
std::vector<Estimate> fit_outcomes(const Rows& rows, const Subsample& sample, const Assignment& assignment,
                                   const std::vector<ClusterMoments>& moments, const std::vector<DoseModel>& doses,
                                   const Specification& specification, const std::optional<Rows>& pilot = {});

}  // namespace cldrf
