#include "curves/curve.hpp"

namespace cldrf {
namespace {

constexpr double kSpreadStep = 1e-5;
using GpsPowers = std::array<Strip, 4>;

// The average of each power of the GPS at each dose.
GpsPowers average_powers(const DoseModel& model, const Quadrature& expected, const Strip& doses) {
  GpsPowers powers{Strip::Ones(), Strip::Zero(), Strip::Zero(), Strip::Zero()};
  Strip gps;
  for (Index node = 0; node < expected.nodes.size(); ++node) {
    model.density(doses, Strip::Constant(expected.nodes[node]), gps);
    powers[1] += expected.weights[node] * gps;
    powers[2] += expected.weights[node] * gps.square();
    powers[3] += expected.weights[node] * gps.cube();
  }
  return powers;
}

Strips gradient_at(const Curve& curve, const Strip& doses) {
  Strips factors(curve.basis.size()), columns;
  const GpsPowers powers = average_powers(curve.dose, curve.expected, doses);
  for (Index j = 0; j < count_of(factors); ++j) {
    curve.basis[j].dose.evaluate(doses, factors[j]);
    columns.push_back(factors[j] * powers[curve.basis[j].gps_power]);
  }
  const auto change = [&](const GpsPowers& moved) {
    Strip sum = Strip::Zero();
    for (Index j = 0; j < count_of(factors); ++j) {
      const int power = curve.basis[j].gps_power;
      sum += curve.coefficients[j] * factors[j] * (moved[power] - powers[power]);
    }
    return sum;
  };
  for (const double knot : curve.expected_knots) {
    columns.push_back(change(average_powers(curve.dose, {Vector::Constant(1, knot), Vector::Ones(1)}, doses)));
  }
  DoseModel wider = curve.dose;
  wider.log_spread += kSpreadStep;
  columns.push_back(change(average_powers(wider, curve.expected, doses)) / kSpreadStep);
  return columns;
}

}  // namespace

BasisFunction basis_function_of(const Term& term) {
  const Factor other = term.other_part().first;
  return {term.dose_part(), other.slot == kGps ? other.power : 0};
}

Matrix Curve::gradient(const Array& doses) const {
  Matrix gradient(doses.size(), coordinates());
  for (Index first = 0; first < doses.size(); first += kBlockRows) {
    const Index count = std::min(kBlockRows, doses.size() - first);
    Strip some = Strip::Constant(doses[first]);
    some.head(count) = doses.segment(first, count);
    const Strips columns = gradient_at(*this, some);
    for (Index j = 0; j < gradient.cols(); ++j) std::copy_n(columns[j].data(), count, &gradient(first, j));
  }
  return gradient;
}

}  // namespace cldrf
