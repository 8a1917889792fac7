#include "binary/average/errors.hpp"

#include "algebra/leverage.hpp"

namespace cldrf::binary {
namespace {

// How the estimate answers to each estimating equation.
struct Levers {
  ByArm<double> residual{};
  ByArm<Vector> outcome;
  Vector logit;
};

Levers levers_of(const Models& models, const Totals& totals) {
  const Index size = totals.target.size();
  Levers levers{.logit = Vector::Zero(models.logit.coefficients.size())};
  for (const int arm : {0, 1}) {
    levers.residual[arm] = residual_lever(models, totals, arm);
    if (!models.uses(Method::kCrossFitted)) levers.logit += levers.residual[arm] * totals.by_logit[arm];
    Vector slope = kSigns[arm] / totals.target[0] * totals.target - levers.residual[arm] * totals.inverse[arm];
    if (models.uses(Method::kRegression)) slope = Vector::Unit(size, size - 1);
    const auto& gram = models.outcome[arm].gram;
    levers.outcome[arm] = gram ? gram->solve(slope) : Vector::Zero(size).eval();
  }
  levers.logit = models.logit.solve(levers.logit);
  return levers;
}

}  // namespace

Sandwich errors_of(const Rows& rows, const Models& models, const Totals& totals, bool with_units) {
  const Levers levers = levers_of(models, totals);
  const double estimate = estimate_of(models, totals);
  ByArm<Leverage> leverages;
  for (const int arm : {0, 1}) {
    if (!models.weights_rows()) leverages[arm] = Leverage(*models.outcome[arm].gram);
  }
  return sandwich(rows, 1, with_units, [&](const Block& block, Strips& influence) {
    const RowParts parts(models, block, rows.scaling.outcome);
    Strip lever, &total = influence[0];
    combine(design_of(block, models.logit.covariates), levers.logit.data(), lever);
    total = block[kWeight] * (block[kDose] - parts.propensity) * lever;
    if (models.weights_rows())
      total += parts.target * (parts.expected[1] - parts.expected[0] - estimate) / totals.target[0];
    for (const int arm : {0, 1}) {
      combine(parts.design, levers.outcome[arm].data(), lever);
      if (!models.weights_rows()) lever *= hc2_factor(parts.own[arm] * leverages[arm](parts.design));
      total += parts.residual[arm] * (parts.own[arm] * lever + levers.residual[arm] * parts.inverse[arm]);
    }
  });
}

}  // namespace cldrf::binary
