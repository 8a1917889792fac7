#include "smoothing/model.hpp"

namespace cldrf {

constexpr double kFarthestWeighted = 6;  // where under a millionth of the weight is left
constexpr double kTaperReach = 0.25;     // in ranges of the supported doses

Taper Taper::between(double low, double high) { return {low, high, high > low ? 1 / (kTaperReach * (high - low)) : 0}; }

Strip Taper::weight(const Strip& dose) const {
  const Strip distance = rate * (low - dose).max(dose - high).max(0.0);
  // It ends at zero, since under the log link a far row's mean outgrows any power of its distance.
  return (distance < kFarthestWeighted).select((1 + distance.square().square().square()).inverse(), 0.0);
}

bool OutcomeModel::is_noise(const Term& term) const {
  return term.first.feature >= 0 && features[term.first.feature].kind == FeatureKind::kRandomLevels;
}

Vector OutcomeModel::systematic() const {
  Vector kept = coefficients;
  for (Index j = 0; j < kept.size(); ++j) kept[j] *= !is_noise(terms[j]);
  return kept;
}

bool OutcomeModel::uses(Index slot) const {
  const auto is_it = [&](const Factor& factor) { return factor.slot == slot && factor.feature < 0; };
  return std::ranges::any_of(terms, [&](const Term& term) { return is_it(term.first) || is_it(term.second); });
}

}  // namespace cldrf
