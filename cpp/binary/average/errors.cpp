#include "binary/average/errors.hpp"

#include "algebra/leverage.hpp"

namespace cldrf::binary {
namespace {

// The estimate's row of the inverse Jacobian: the weight of each estimating equation in its influence function.
struct Sensitivities {
  ByArm<double> residual{};
  ByArm<Vector> outcome;
  Vector logit;
};

Sensitivities sensitivities_of(const Models& models, const Totals& totals) {
  const Index size = totals.target.size();
  Sensitivities sensitivities{.logit = Vector::Zero(models.logit.coefficients.size())};
  for (const int arm : {0, 1}) {
    sensitivities.residual[arm] = residual_sensitivity(models, totals, arm);
    if (!models.uses(Method::kCrossFitted)) sensitivities.logit += sensitivities.residual[arm] * totals.by_logit[arm];
    Vector slope = kSigns[arm] / totals.target[0] * totals.target - sensitivities.residual[arm] * totals.inverse[arm];
    if (models.uses(Method::kRegression)) slope = Vector::Unit(size, size - 1);
    const auto& gram = models.outcome[arm].gram;
    sensitivities.outcome[arm] = gram ? gram->solve(slope) : Vector::Zero(size).eval();
  }
  sensitivities.logit = models.logit.solve(sensitivities.logit);
  return sensitivities;
}

// For the methods that weight, a regression under their weights has nearly the same influence.
Residuals residuals_of(const Models& models, const Totals& totals, const Standardisation& outcome) {
  const bool shared = models.uses(Method::kRegression);
  const Index size = totals.target.size(), each = models.outcome[0].gram ? size - 1 : 1;
  Vector contrast(2 * each);
  contrast << -totals.target.head(each) / totals.target[0], totals.target.head(each) / totals.target[0];
  if (shared) contrast = Vector::Unit(size, size - 1);
  return {contrast, [=, &models, &totals](const Block& block, Strips& design, Strip& weight, Strip& residual) {
            const RowParts parts(models, block, outcome);
            weight = models.weights_rows() ? parts.inverse[0] + parts.inverse[1] : parts.own[0] + parts.own[1];
            residual.setZero();
            for (const int arm : {0, 1}) {
              const double mean = models.weights_rows() ? totals.residual[arm] / totals.inverse[arm][0] : 0;
              residual += in_arm(block, arm) * (parts.residual[arm] - mean);
            }
            if (!shared) return split_by_arm(block, {parts.design.begin(), parts.design.begin() + each}, design);
            design.clear();
            for (const Strip* column : parts.design) design.push_back(*column);
          }};
}

}  // namespace

Sandwich errors_of(const Rows& rows, const Models& models, const Totals& totals, bool with_units) {
  const Sensitivities sensitivities = sensitivities_of(models, totals);
  const double estimate = estimate_of(models, totals);
  ByArm<Leverage> leverages;
  for (const int arm : {0, 1}) {
    if (!models.weights_rows()) leverages[arm] = Leverage(*models.outcome[arm].gram);
  }
  std::optional<Residuals> residuals;
  if (with_units) residuals = residuals_of(models, totals, rows.scaling.outcome);
  return sandwich(rows, 1, residuals, [&](const Block& block, Strips& influence) {
    const RowParts parts(models, block, rows.scaling.outcome);
    Strip sensitivity, &total = influence[0];
    combine(design_of(block, models.logit.covariates), sensitivities.logit.data(), sensitivity);
    total = block[kWeight] * (block[kDose] - parts.propensity) * sensitivity;
    if (models.weights_rows())
      total += parts.target * (parts.expected[1] - parts.expected[0] - estimate) / totals.target[0];
    for (const int arm : {0, 1}) {
      combine(parts.design, sensitivities.outcome[arm].data(), sensitivity);
      if (!models.weights_rows() && !with_units)
        sensitivity *= hc2_factor(parts.own[arm] * leverages[arm](parts.design));
      total += parts.residual[arm] * (parts.own[arm] * sensitivity + sensitivities.residual[arm] * parts.inverse[arm]);
    }
  });
}

}  // namespace cldrf::binary
