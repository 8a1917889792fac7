#include "binary/matching/laplace.hpp"

#include "algebra/eigenvalues.hpp"
#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"

namespace cldrf::binary {
namespace {

constexpr double kNudge = 1e-3;

// The gradient, and minus the Hessian made positive definite, by central differences.
std::pair<Vector, Matrix> derivatives(const Density& density, const Vector& point, double value) {
  const Index size = point.size();
  const auto along = [&](const Vector& step) {
    const double up = density(point + kNudge * step)[0], down = density(point - kNudge * step)[0];
    return std::pair((up - down) / (2 * kNudge), (2 * value - up - down) / square(kNudge));
  };
  Vector gradient(size);
  Matrix curvature(size, size);
  for (Index i = 0; i < size; ++i) {
    std::tie(gradient[i], curvature(i, i)) = along(Vector::Unit(size, i));
    for (Index j = 0; j < i; ++j) {
      const double both = along(Vector::Unit(size, i) + Vector::Unit(size, j)).second;
      curvature(i, j) = curvature(j, i) = (both - curvature(i, i) - curvature(j, j)) / 2;
    }
  }
  return {gradient, at_least(curvature, 0.5 * Matrix::Identity(size, size))};
}

}  // namespace

Normal laplace(const Density& density, Vector point, Runtime& runtime) {
  Newton newton(std::move(point), {.tolerance = 1e-3, .longest_step = 1, .least_share = 1e-6});
  Matrix covariance;
  while (!newton.done()) {
    runtime.checkpoint();
    if (!newton.accepts(density(newton.point())[0])) continue;
    const auto [gradient, curvature] = derivatives(density, newton.best(), newton.objective());
    const Cholesky factor(curvature);
    newton.step(gradient, factor.solve(gradient));
    covariance = factor.inverse();
  }
  return {newton.best(), covariance};
}

}  // namespace cldrf::binary
