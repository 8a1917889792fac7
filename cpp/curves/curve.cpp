#include "curves/curve.hpp"

#include "algebra/least_squares.hpp"
#include "curves/interpolation.hpp"

namespace cldrf {
namespace {

constexpr double kSpreadStep = 1e-5;
using GpsPowers = std::array<Strip, kGpsPowers>;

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
  Block block{.rows = kBlockRows, .strips = zero_strips(kDose + 1)};
  block[kDose] = doses;
  Terms terms;
  for (const BasisFunction& function : curve.basis) terms.push_back({function.dose});
  ModelMatrix matrix(curve.features, terms, block);
  const Columns& factors = matrix.build();
  const bool with_gps = std::ranges::any_of(curve.basis, &BasisFunction::gps_power);
  const GpsPowers powers = average_powers(curve.dose, with_gps ? curve.expected : Quadrature{}, doses);
  Strips columns;
  for (Index j = 0; j < count_of(factors); ++j) columns.push_back(*factors[j] * powers[curve.basis[j].gps_power]);
  if (!with_gps) return columns;
  const auto change = [&](const GpsPowers& moved) {
    Strip sum = Strip::Zero();
    for (Index j = 0; j < count_of(factors); ++j) {
      const int power = curve.basis[j].gps_power;
      sum += curve.coefficients[j] * *factors[j] * (moved[power] - powers[power]);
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
  Matrix gradient = Matrix::Zero(doses.size(), coordinates());
  if (nodes.size() > 0) gradient.leftCols(nodes.size()) = interpolation(nodes, doses);
  for (Index first = 0; first < doses.size(); first += kBlockRows) {
    const Index count = std::min(kBlockRows, doses.size() - first);
    Strip some = Strip::Constant(doses[first]);
    some.head(count) = doses.segment(first, count);
    const Strips columns = gradient_at(*this, some);
    for (Index j = 0; j < count_of(columns); ++j)
      std::copy_n(columns[j].data(), count, &gradient(first, nodes.size() + j));
  }
  return gradient;
}

Vector Curve::at(const Array& doses) const {
  Vector values = product(gradient(doses).leftCols(coefficients.size()), coefficients);
  Strip mean, slope;
  for (Index i = 0; link != Link::kIdentity && i < values.size(); ++i)
    inverse_link(link, Strip::Constant(values[i]), mean, slope), values[i] = mean[0];
  return values;
}

}  // namespace cldrf
