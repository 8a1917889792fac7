#pragma once

#include "diagnostics/within_doses.hpp"

namespace cldrf {

// The one pass behind balance, overlap and profiles.
struct BalancePass final : Pass {
  Assignment assignment;
  std::vector<Cluster> clusters;
  std::vector<Absorption> absorptions;  // of any fixed effects. The clusters are then as in WithinDoses.
  CLDRF_FIELDS(assignment, clusters, absorptions)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return any_nested(absorptions); }
};

// One cluster's rows, weighted by membership.
struct BalanceSums {
  Matrix gram;           // of the intercept, the covariates and the dose
  Matrix within_gram;    // the same less any fixed effects, as is all below
  Matrix balanced_gram;  // that, weighted by the inverse of the GPS as well
  double effective = 0;  // rows, under those weights
  Matrix expected;       // a Histogram of the expected dose for each third of the doses, one above the other
  Vector sureness;       // the weight whose membership lies in each tenth from 0 to 1
  Vector placebo;        // the curve's slope through the middle half of the doses, were each covariate the outcome
  CLDRF_FIELDS(gram, within_gram, balanced_gram, effective, expected, sureness, placebo)
};

// `like` is any table with the same columns as the rows.
std::vector<BalanceSums> balance_sums(const Rows& rows, const Summary& summary, const Table& like);

// Each cluster's Gram matrix of the intercept, the covariates and the dose, for estimators that have no Summary.
// Columns are standardised, but indicators keep their scale, so that those of a category still add up.
std::vector<Matrix> dose_grams(Source& source, const Assignment& assignment);

}  // namespace cldrf
