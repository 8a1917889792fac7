#include "dose/law.hpp"

namespace cldrf {
namespace {

constexpr double kRoundedZero = 4e-15;  // what standardising may leave of a dose of zero

}  // namespace

DoseLaw DoseLaw::of(Family family, const Standardisation& dose) {
  if (family == Family::kNormal) return {family, dose, dose, 1 / dose.scale};
  const double root = std::sqrt(dose.centre);
  const Standardisation predictor = family == Family::kSqrt
                                        ? Standardisation{root, dose.scale / (2 * root)}
                                        : Standardisation{std::log(dose.centre), dose.scale / dose.centre};
  DoseLaw law{family, dose, predictor};
  if (law.gaussian()) law.gps_unit = 1 / predictor.scale;
  if (family == Family::kGamma) law.gps_unit = 1 / dose.centre;
  return law;
}

Strip DoseLaw::relative(const Strip& doses) const {
  const Strip ratio = 1 + doses * (dose.scale / dose.centre);
  const bool positive = family == Family::kLognormal || family == Family::kGamma;
  return (ratio < kRoundedZero).select(positive ? kRoundedZero : 0.0, ratio);
}

Strip DoseLaw::transformed(const Strip& doses) const {
  if (family == Family::kNormal) return doses;
  if (family == Family::kSqrt) return (relative(doses).sqrt() - 1) * (2 * dose.centre / dose.scale);
  return relative(doses).log() * (dose.centre / dose.scale);
}

}  // namespace cldrf
