#pragma once

#include "curves/quadrature.hpp"
#include "dose/model.hpp"
#include "smoothing/model.hpp"

namespace cldrf {

inline constexpr int kGpsPowers = 4;  // from none to the cube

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
  Link link = Link::kIdentity;  // the scale on which the parts below add up
  Vector nodes;                 // doses between which a spline interpolates, if the curve is tabulated
  std::vector<BasisFunction> basis;
  Features features;    // that the basis uses
  Vector coefficients;  // the values at the nodes, then those of the basis functions
  DoseModel dose;
  Quadrature expected;    // the dose model's linear predictor
  Vector expected_knots;  // evenly spaced values of it, among which sampling error moves the rows' weight
  CLDRF_FIELDS(link, nodes, basis, features, coefficients, dose, expected, expected_knots)

  // The curve's coordinates are its coefficients, each knot's weight and the dose's log spread.
  Index coordinates() const { return coefficients.size() + expected_knots.size() + 1; }

  // Doses × coordinates: how the curve moves with each. On the link's scale, the curve is the first columns times its
  // coefficients.
  Matrix gradient(const Array& doses) const;
  // In the units of a model with its link.
  Vector at(const Array& doses) const;
};

}  // namespace cldrf
