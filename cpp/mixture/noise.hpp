#pragma once

namespace cldrf {

// Student-t degrees of freedom whose densities need no logarithm, then Gaussian noise.
enum class Tail { kT1, kT3, kT7, kGaussian };

// Beyond eight deviations a row is wild: Gaussian noise gives it a flat density and no say in the fit.
inline constexpr double kWildScore = 8;

constexpr double degrees_of_freedom(Tail tail) { return (2 << static_cast<int>(tail)) - 1; }

// The density of standard noise at zero.
double peak_density(Tail tail);

// Standard noise that is known only to exceed a bound.
struct Exceedance {
  double chance;
  // A row with this standard score and this weight on its square has the same scores for the mean and the scale.
  double score, weight;
  double trust;   // the EM weight that goes with its weighted square
  double inward;  // the part of that square that lies below the mode
};

// The noise's scale is 1 + lean above its mode, and 1 - lean below.
Exceedance exceedance(Tail tail, double lean, double bound);

}  // namespace cldrf
