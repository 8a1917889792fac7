#include "curves/slope_ends.hpp"

namespace cldrf {
namespace {

constexpr double kSlopeStep = 1e-5, kFirstRise = 0.01;  // in deviations of the dose
constexpr double kBeside = 10 * kSameValue;

}  // namespace

SlopeEnds::SlopeEnds(const Curve& curve) : law_(curve.dose.law) {
  for (const Feature& feature : curve.features) {
    if (feature.kind == FeatureKind::kRamps) values_.assign(feature.values.begin(), feature.values.end());
    if (feature.kind == FeatureKind::kJumps) jumps_.insert(jumps_.end(), feature.values.begin(), feature.values.end());
  }
}

bool SlopeEnds::at_jump(double dose) const {
  return std::ranges::any_of(jumps_, [=](double jump) { return std::abs(dose - jump) < kBeside / 2; });
}

std::pair<double, double> SlopeEnds::operator()(double dose) const {
  if (!values_.empty()) {
    const auto above = std::lower_bound(values_.begin() + 1, values_.end() - 1, dose + kBeside);
    return {above[-1], above[0]};
  }
  if (law_.family >= Family::kPoisson) {
    // Among vast counts, one more would be lost in rounding.
    const double unit = std::max(1 / law_.dose.scale, kBeside * (1 + std::abs(dose)));
    const double low = at_jump(dose) && dose > 0 ? dose - unit : dose;
    return {low, low + unit};  // a top code has no next unit
  }
  double step = kSlopeStep * (1 + std::abs(dose));
  if (law_.family != Family::kNormal) step = std::clamp(1e-3 * (dose - law_.dose.standardise(0.0)), 0.0, step);
  const double low = dose - step, high = dose + (step > 1e-14 ? step : kFirstRise);
  return {low + kBeside * at_jump(low), high + kBeside * at_jump(high)};
}

}  // namespace cldrf
