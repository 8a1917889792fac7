#include "binary/average/formula.hpp"

namespace cldrf::binary {

RowParts::RowParts(const Models& models, const Block& block, const Standardisation& outcome)
    : design(design_of(block, models.options.outcome_covariates)), propensity(models.logit.propensity(block)) {
  const bool given = models.uses(Method::kCrossFitted), on_treated = models.options.on_treated;
  const Strip weight = models.trimmed_weight(block, propensity);
  const Strip& p = given ? block.known_membership(0) : propensity;
  for (const int arm : {0, 1}) {
    const Vector& coefficients = models.outcome[arm].coefficients;
    combine(design, coefficients.data(), expected[arm]);
    expected[arm] += arm * coefficients[count_of(design)];
    if (given) expected[arm] = outcome.standardise(block.known_membership(1 + arm));
    residual[arm] = block[kOutcome] - expected[arm];
    own[arm] = weight * in_arm(block, arm);
  }
  design.push_back(&block[kDose]);
  target = on_treated ? own[1] : weight;
  inverse = {on_treated ? Strip(own[0] * p / (1 - p)) : own[0] / (1 - p), on_treated ? own[1] : own[1] / p};
  by_log_odds = {on_treated ? inverse[0] : inverse[0] * p, on_treated ? Strip::Zero().eval() : inverse[1] * (p - 1)};
}

Totals totals_of(const Rows& rows, const Models& models) {
  const Sums zeros{Matrix::Zero(models.outcome[0].coefficients.size(), 3), Matrix::Zero(3, 1),
                   Matrix::Zero(models.logit.coefficients.size(), kArms)};
  const Sums all = sum_blocks(rows, zeros, [&](const Block& block, Sums& sums) {
    const RowParts parts(models, block, rows.scaling.outcome);
    add_cross(parts.design, {&parts.inverse[0], &parts.inverse[1], &parts.target}, ones(), block.rows, sums[0]);
    ByArm<Strip> derivatives;
    for (const int arm : {0, 1}) {
      sums[1](arm) += (parts.inverse[arm] * parts.residual[arm]).sum();
      derivatives[arm] = parts.by_log_odds[arm] * parts.residual[arm];
    }
    sums[1](2) += (parts.target * (parts.expected[1] - parts.expected[0])).sum();
    add_cross(design_of(block, models.logit.covariates), {&derivatives[0], &derivatives[1]}, ones(), block.rows,
              sums[2]);
  });
  return {
      all[0].col(2), all[1](2), {all[0].col(0), all[0].col(1)}, {all[1](0), all[1](1)}, {all[2].col(0), all[2].col(1)}};
}

double residual_sensitivity(const Models& models, const Totals& totals, int arm) {
  if (!models.weights_rows()) return 0;
  return kSigns[arm] / (models.uses(Method::kNormalised) ? totals.inverse[arm] : totals.target)[0];
}

double estimate_of(const Models& models, const Totals& totals) {
  double estimate = totals.modelled / totals.target[0];
  for (const int arm : {0, 1}) estimate += residual_sensitivity(models, totals, arm) * totals.residual[arm];
  return estimate;
}

}  // namespace cldrf::binary
