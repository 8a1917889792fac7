#include "smoothing/units.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

constexpr Index kTurns = 3, kStepsInTurn = 6;

// What lies between the units' means counts for only this share. It is the ratio of
// the residuals' variance within the units to that between them, at the fit that the present share and ridge give.
double share_between_units(const Matrix& gram, const Matrix& between, double rows, double units, const Vector& ridge,
                           double share) {
  const Index size = ridge.size();
  Matrix weighted = gram - (1 - share) * between;
  weighted.diagonal().head(size) += ridge;
  const Matrix inverse = Cholesky(weighted.topLeftCorner(size, size)).inverse();
  Vector to_residual = Vector::Ones(size + 1);
  to_residual.head(size) = -product(inverse, weighted.col(size).head(size));
  const auto variance = [&](const Matrix& part, double count, double weight) {
    const double spent = weight * inverse.cwiseProduct(part.topLeftCorner(size, size)).sum();
    return count - spent > 0.5 ? std::max(to_residual.dot(times(part, to_residual)), 0.0) / (count - spent) : 0;
  };
  const double within = variance(gram - between, rows - units, 1), among = variance(between, units, share);
  return within > 0 && among > within ? std::max(within / among, 1e-8) : 1;
}

}  // namespace

Matrix gram_with_unit_levels(const Matrix& gram, const Matrix& between, double rows, double units,
                             std::optional<double> noise, Priors& priors) {
  double share = 1;
  for (Index turn = 1;; ++turn) {
    share = share_between_units(gram, between, rows, units, priors.precisions(), share);
    const Matrix counted = gram - (1 - share) * between;
    if (turn == kTurns) return counted;
    maximise_evidence(counted, rows, noise, kStepsInTurn, priors);
  }
}

}  // namespace cldrf
