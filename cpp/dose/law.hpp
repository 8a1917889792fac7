#pragma once

#include "algebra/strip.hpp"
#include "rows/scaling.hpp"

namespace cldrf {

// The first three are normal, in the dose, its logarithm or its root. The rest have a log link.
enum class Family { kNormal, kLognormal, kSqrt, kGamma, kPoisson, kNegativeBinomial };

// A family, and how its standardised quantities stand to the user's.
struct DoseLaw {
  Family family = Family::kNormal;
  Standardisation dose;
  Standardisation predictor;  // chosen so that near the dose's centre both standardised scales agree
  double gps_unit = 1;        // the user's GPS, for each unit of ours
  CLDRF_FIELDS(family, dose, predictor, gps_unit)

  static DoseLaw of(Family family, const Standardisation& dose);

  bool gaussian() const { return family <= Family::kSqrt; }

  // Standardised doses, as multiples of the dose's centre.
  Strip relative(const Strip& doses) const;

  // Standardised doses, on the scale on which a Gaussian family is normal.
  Strip transformed(const Strip& doses) const;
};

}  // namespace cldrf
