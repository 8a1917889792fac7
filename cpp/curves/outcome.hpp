#pragma once

#include "curves/curve.hpp"
#include "curves/repertoire.hpp"

namespace cldrf {

// The second pass over the clusters: the sums for every term that each outcome model might have.
struct OutcomePass final : Pass {
  Assignment assignment;
  std::vector<DoseModel> doses;
  std::vector<Terms> terms;
  std::vector<MomentBins> bins;
  CLDRF_FIELDS(assignment, doses, terms, bins)

  Sums sum(Blocks& blocks) const override;
};

// One cluster's fitted models.
struct Cluster {
  ClusterSize size;
  Vector dose_percentiles;  // the 1st to the 99th
  Terms terms;
  Vector coefficients;
  double noise = 0;  // the residuals' deviation
  Curve curve;
  CLDRF_FIELDS(size, dose_percentiles, terms, coefficients, noise, curve)
};

// A cluster, and what its intervals need beside.
struct Estimate {
  Cluster cluster;
  Matrix gram;      // of its terms
  Matrix loadings;  // basis functions × terms: turns the outcome model's coefficients into the curve's
  Vector bias;      // in the curve's coefficients, as far as a richer form reveals one
  CLDRF_FIELDS(cluster, gram, loadings, bias)
};

std::vector<Estimate> fit_outcomes(const Rows& rows, const Subsample& sample, const Assignment& assignment,
                                   const std::vector<ClusterMoments>& all_moments, Family family,
                                   const Specification& specification, const Vocabulary& vocabulary);

}  // namespace cldrf
