#include "mixture/logarithm.hpp"

#include "terms/distribution.hpp"

namespace cldrf {

namespace {

constexpr double kLowScore = -1.3;  // about the tenth percentile
constexpr double kLift = 4;         // steps

}  // namespace

std::optional<Logarithm> logarithm_of(const Subsample& sample, const Recording& recording) {
  const double zero = sample.scaling.outcome.standardise(0.0);
  const Array sizes = sample.column(kOutcome) - zero;
  if (sizes.minCoeff() < -1e-9) return std::nullopt;
  const Distribution values(sizes);
  // Counts and the like are lifted off zero, where their steps would grow without end.
  const bool coarse = recording.step > 0.3 * values.quantile(0.1);
  const double lift = coarse ? kLift * recording.step : 0, least = sizes.minCoeff() + lift;
  if (least <= 1e-9 || values.quantile(0.95) + lift < 2 * (values.quantile(0.05) + lift)) return std::nullopt;
  return Logarithm{zero - lift, least / 100, robust_standardisation((sizes + lift).log()), recording.step};
}

Recording on_scale_of(const Logarithm& logarithm, Recording recording) {
  recording.step =
      logarithm.step / std::exp(logarithm.standardisation.restore(kLowScore)) / logarithm.standardisation.scale;
  return recording;
}

double log_jacobian(const Subsample& sample, const Recording& recording, const std::optional<Logarithm>& logarithm) {
  const Array outcome = sample.column(kOutcome);
  Array weight = sample.column(kWeight);
  for (const CensoringLimit& limit : recording.censoring) weight = limit.reached_by(outcome).select(0.0, weight);
  const double to_logarithm =
      logarithm ? (weight * ((outcome - logarithm->origin) * logarithm->standardisation.scale).log()).sum() : 0;
  return -weight.sum() * std::log(sample.scaling.outcome.scale) - to_logarithm;
}

}  // namespace cldrf
