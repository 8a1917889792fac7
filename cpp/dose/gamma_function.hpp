#pragma once

#include <numbers>

#include "algebra/lanes.hpp"

namespace cldrf {

inline double log_of(double x) { return std::log(x); }

inline Lanes log_of(Lanes x) {
  auto values = Eigen::Array<double, kLanes, 1>::Map(reinterpret_cast<double*>(&x));
  values = values.log();
  return x;
}

// log(1 + x), for a number or a register of them. Eigen's log1p takes doubles one at a time.
template <class T>
T log_one_plus(const T& x) {
  const T sum = 1 + x;
  return log_of(sum) + (x - (sum - 1)) / sum;
}

// What Stirling's formula leaves of log Γ and of its derivative, for a positive number or a register of them. Densities
// built on these lose no digits when a shape is large. The series run at x + 8, where they are exact to rounding.

// log Γ(x) - (x - 1/2) log x + x - log(2π) / 2
template <class T>
T log_gamma_rest(const T& x) {
  const T over = 1 / x, r = 1 / (x + 8), s = r * r;
  T product = 1 + over;
  for (double k = 2; k < 8; ++k) product *= 1 + k * over;
  const T series =
      r * (1. / 12 - s * (1. / 360 - s * (1. / 1260 - s * (1. / 1680 - s * (1. / 1188 - s * (691. / 360360))))));
  return series + (x + 7.5) * log_one_plus<T>(8 * over) - 8 - log_of(product);
}

// ψ(x) - log x
template <class T>
T digamma_rest(const T& x) {
  const T r = 1 / (x + 8), s = r * r;
  T rest = log_one_plus<T>(8 / x) - r / 2 -
           s * (1. / 12 - s * (1. / 120 - s * (1. / 252 - s * (1. / 240 - s * (1. / 132 - s * (691. / 32760))))));
  for (double k = 0; k < 8; k += 2) rest -= (2 * (x + k) + 1) / ((x + k) * (x + k + 1));
  return rest;
}

inline const double kLogRootTwoPi = std::log(2 * std::numbers::pi) / 2;

template <class T>
T log_factorial(const T& count) {
  return (count + 0.5) * log_of(count + 1) - (count + 1) + kLogRootTwoPi + log_gamma_rest<T>(count + 1);
}

}  // namespace cldrf
