#include "search/simulate.hpp"

#include "search/placement.hpp"

namespace cldrf {
namespace {

constexpr double kMostLogOutcome = 50;  // heavy tails could overflow

double standard_noise(const Mixture& mixture, Random& random) {
  double size = std::abs(random.normal());
  if (mixture.form.tail != Tail::kGaussian) {
    double squares = 0;
    for (int i = 0; i < degrees_of_freedom(mixture.form.tail); ++i) squares += square(random.normal());
    size /= std::sqrt(squares / degrees_of_freedom(mixture.form.tail));
  }
  const double lean = std::tanh(mixture.skew());
  return random.uniform() < (1 + lean) / 2 ? (1 + lean) * size : -(1 - lean) * size;
}

}  // namespace

Subsample simulated(const Subsample& sample, const Mixture& mixture, Random random) {
  const Placement placed(sample, mixture);
  const auto& logarithm = mixture.form.logarithm;
  const double step = logarithm ? logarithm->step : mixture.form.recording.step;
  Array outcome = sample.column(kOutcome);
  const double on_a_step = outcome[0];
  if (logarithm) outcome = logarithm->of(outcome);
  Subsample drawn = sample;
  double* values = drawn.table.allocate<double>();
  for (Index row = 0; row < sample.count(); ++row) {
    Index k = 0;
    for (double left = random.uniform(); k + 1 < mixture.form.components && (left -= placed.prior(row, k)) > 0;) ++k;
    double value = outcome[row] - placed.residual(row, k) + placed.scale(row, k) * standard_noise(mixture, random);
    if (logarithm)
      value = logarithm->origin + std::exp(std::min(logarithm->standardisation.restore(value), kMostLogOutcome));
    if (step > 0) value = on_a_step + step * std::round((value - on_a_step) / step);
    for (const CensoringLimit& limit : mixture.form.recording.censoring)
      value = limit.reached_by(value) ? limit.value : value;
    values[row] = sample.scaling.outcome.restore(value);
  }
  drawn.table.outcome = {values};
  return drawn;
}

}  // namespace cldrf
