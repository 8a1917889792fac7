#include "binary/average/effect.hpp"

#include "binary/average/errors.hpp"

namespace cldrf::binary {
namespace {

void fit_arms(const Rows& rows, ByArm<Matrix> grams, Models& models) {
  const Index size = count_of(models.options.outcome_covariates) + 2;
  models.outcome.fill({Vector::Zero(size)});
  if (models.uses(Method::kWeighted) || models.uses(Method::kCrossFitted)) return;
  if (models.uses(Method::kNormalised)) {
    const Totals totals = totals_of(rows, models);
    for (const int arm : {0, 1}) models.outcome[arm].coefficients[0] = totals.residual[arm] / totals.inverse[arm][0];
    return;
  }
  if (models.trims()) {
    grams = arm_grams(rows, models.options.outcome_covariates,
                      [&](const Block& block) { return models.trimmed_weight(block, models.logit.propensity(block)); });
  }
  for (const int arm : {0, 1}) {
    const Matrix gram = models.uses(Method::kRegression) ? grams[0] + grams[1] : grams[arm];
    models.outcome[arm] = {regress(gram).coefficients, Cholesky(gram.topLeftCorner(size, size))};
  }
}

Indices unmodelled(const Models& models, int arm) {
  const auto& gram = models.outcome[arm].gram;
  const Indices& covariates = models.options.outcome_covariates;
  if (models.uses(Method::kRegression) && !gram->keeps(count_of(covariates) + 1))
    throw InputError("The covariates determine the treatment exactly. Leave out the covariate that repeats it.");
  Indices dropped;
  for (Index j = 0; gram && j < count_of(covariates); ++j) {
    if (!gram->keeps(j + 1)) dropped.push_back(covariates[j]);
  }
  return dropped;
}

// Both models, on the covariates that they can use.
Models fit_models(const Rows& rows, EffectOptions options, Indices& set_aside) {
  const Independent outcome = independent(rows, options.outcome_covariates);
  const Independent propensity = options.propensity_covariates == options.outcome_covariates
                                     ? outcome
                                     : independent(rows, options.propensity_covariates);
  std::ranges::set_difference(options.outcome_covariates, outcome.covariates, std::back_inserter(set_aside));
  std::ranges::set_difference(options.propensity_covariates, propensity.covariates, std::back_inserter(set_aside));
  options.outcome_covariates = outcome.covariates;
  Models models{options, fit_logit(rows, propensity)};
  fit_arms(rows, outcome.grams, models);
  return models;
}

}  // namespace

AverageEffect average_effect(const Table& table, const EffectOptions& options, Runtime& runtime) {
  LocalSource source(table, runtime);
  Scaling scaling = scaling_for(source);
  if (options.method == Method::kWeighted) scaling.outcome.centre = 0;  // its estimate depends on the origin
  const Rows rows{source, scaling};
  AverageEffect effect;
  const Models models = fit_models(rows, options, effect.set_aside);
  std::tie(effect.separated, effect.complete, effect.culprit) =
      std::tie(models.logit.separated, models.logit.complete, models.logit.culprit);
  effect.propensity = by_row(table, scaling, runtime, 1,
                             [&](const Block& block, Strips& out) { out[0] = models.logit.propensity(block); });
  const Totals totals = totals_of(rows, models);
  if (totals.inverse[0][0] == 0 || totals.inverse[1][0] == 0) return effect;
  effect.unmodelled = {unmodelled(models, 0), unmodelled(models, 1)};
  const Sandwich errors = errors_of(rows, models, totals, table.units);
  effect.estimate = scaling.outcome.scale * estimate_of(models, totals);
  effect.se = scaling.outcome.scale * std::sqrt(errors.covariance(0));
  effect.freedom = errors.freedom;
  return effect;
}

}  // namespace cldrf::binary
