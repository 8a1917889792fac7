#pragma once

#include "curves/quadrature.hpp"
#include "dose/model.hpp"

namespace cldrf {

// A function of the dose: one of its factors, times a power of the GPS averaged over the cluster's rows.
struct BasisFunction {
  Factor dose;
  int gps_power = 0;
  CLDRF_FIELDS(dose, gps_power)

  bool operator==(const BasisFunction&) const = default;
};

BasisFunction basis_function_of(const Term& term);

// A cluster's outcome model averaged over its rows. It needs no row, and its size does not grow with their number.
struct Curve {
  std::vector<BasisFunction> basis;
  Vector coefficients;  // of the basis functions
  DoseModel dose;
  Quadrature expected;    // the dose model's linear predictor
  Vector expected_knots;  // evenly spaced values of it, among which sampling error moves the rows' weight
  CLDRF_FIELDS(basis, coefficients, dose, expected, expected_knots)

  // The curve's coordinates are its coefficients, each knot's weight and the dose's log spread.
  Index coordinates() const { return coefficients.size() + expected_knots.size() + 1; }

  // Doses × coordinates: how the curve moves with each. The curve is the first columns times its coefficients.
  Matrix gradient(const Array& doses) const;
  Vector at(const Array& doses) const { return gradient(doses).leftCols(coefficients.size()) * coefficients; }
};

}  // namespace cldrf
