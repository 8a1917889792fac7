#include "influence/equations.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

// What is left of each term to average, beside the dose and the GPS.
Terms other_parts(const Terms& terms) {
  Terms parts;
  for (const Term& term : terms) parts.push_back(basis_function_of(term).gps_power > 0 ? Term{} : term.other_part());
  return parts;
}

}  // namespace

Indices averaged_basis(const Cluster& cluster) {
  Indices basis;
  const Terms parts = other_parts(cluster.terms);
  for (Index j = 0; j < count_of(parts); ++j) {
    if (parts[j] != Term{}) include(place_of(basis_function_of(cluster.terms[j]), cluster.curve.basis), basis);
  }
  return basis;
}

Layout::Layout(const Cluster& cluster)
    : spread(cluster.curve.dose.coefficients.size()),
      outcome(spread + 1),
      averages(outcome + cluster.coefficients.size()),
      expected_knots(averages + count_of(averaged_basis(cluster))),
      size(expected_knots + cluster.curve.expected_knots.size()) {}

Equations::Equations(const Estimate& estimate, Block& block)
    : cluster_(estimate.cluster),
      layout_(cluster_),
      block_(block),
      design_(cluster_.terms, block),
      averaged_(other_parts(cluster_.terms), block),
      averaged_basis_(averaged_basis(cluster_)),
      to_coefficient_(Matrix::Zero(cluster_.coefficients.size(), count_of(averaged_basis_))),
      leverage_(Cholesky(estimate.gram)) {
  for (Index j = 0; j < count_of(cluster_.terms); ++j) {
    const Index place = place_of(place_of(basis_function_of(cluster_.terms[j]), cluster_.curve.basis), averaged_basis_);
    if (place >= 0) to_coefficient_(j, place) = cluster_.coefficients[j];
  }
}

void Equations::evaluate(double shift, double stretch, Strips& out) {
  out.resize(layout_.size);
  DoseModel dose = cluster_.curve.dose;
  dose.coefficients[0] += shift;
  dose.log_spread += stretch;
  apply(dose, block_);
  dose.scores(block_[kDose], block_[kExpected], out[0], out[layout_.spread]);
  for (Index j = 0; j < block_.covariates; ++j) out[j + 1] = out[0] * block_[kCovariates + j];

  const Columns& columns = design_.build();
  Strip residual;
  combine(columns, cluster_.coefficients.data(), residual);
  residual = block_[kOutcome] - residual;
  for (Index j = 0; j < count_of(columns); ++j) out[layout_.outcome + j] = residual * *columns[j];

  averaged_.build();
  for (Index j = 0; j < count_of(averaged_basis_); ++j) {
    combine(averaged_.columns(), &to_coefficient_(0, j), out[layout_.averages + j]);
    out[layout_.averages + j] -= cluster_.curve.coefficients[averaged_basis_[j]];
  }

  const Vector& expected_knots = cluster_.curve.expected_knots;
  const Strip position = ((block_[kExpected] - expected_knots[0]) * (1 / (expected_knots[1] - expected_knots[0])))
                             .max(0.0)
                             .min(expected_knots.size() - 1.0);
  for (Index j = 0; j < expected_knots.size(); ++j)
    out[layout_.expected_knots + j] = (1 - (position - static_cast<double>(j)).abs()).max(0.0);
}

}  // namespace cldrf
