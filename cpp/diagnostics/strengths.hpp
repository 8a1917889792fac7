// What a sensitivity analysis needs: how much of the dose and the outcome is unexplained, and how much each covariate
// explains. All of it is net of any fixed effects.
#pragma once

#include "diagnostics/within_doses.hpp"

namespace cldrf {

struct StrengthQuestion {
  Terms covariates;                 // the first is one
  std::vector<Indices> benchmarks;  // each one's places among them
  Terms learnt;                     // further predictors of the dose, made of those covariates
  Terms dose;                       // the first is the dose itself
  bool tapered = false;
  CLDRF_FIELDS(covariates, benchmarks, learnt, dose, tapered)
};

// The Gram matrix of those terms, the outcome, the outcome model's own expected dose and its residual.
struct StrengthPass final : Pass {
  Assignment assignment;
  std::vector<Cluster> clusters;
  StrengthQuestion question;
  Standardisation outcome;
  std::vector<Absorption> absorptions;
  Indices with_columns;
  CLDRF_FIELDS(assignment, clusters, question, outcome, absorptions, with_columns)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return any_nested(absorptions); }
};

struct StrengthSums {
  double outcome_variance = 0, dose_variance = 0;  // the mean squared residuals
  Vector dose_shares, outcome_shares;              // each benchmark's partial R²
  CLDRF_FIELDS(outcome_variance, dose_variance, dose_shares, outcome_shares)
};

// `like` is any table with the same columns as the rows.
std::vector<StrengthSums> strength_sums(const Rows& rows, const Summary& summary, const StrengthQuestion& question,
                                        const Table& like);

}  // namespace cldrf
