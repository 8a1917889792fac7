#include "independence/tilt.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kTiltPoints = 20000;
constexpr double kLeastTiltRidge = 0.03;  // where the doses do not overlap, no tilt balances them
constexpr double kMostLogTilt = 5;

// The dose, the covariates and their products, about the means that they should have.
class TiltTerms {
 public:
  explicit TiltTerms(const Programme& programme)
      : programme_(programme),
        mean_dose_((programme.mass * programme.dose).sum() / programme.mass.sum()),
        means_(transposed_times(programme.covariates, programme.mass) / programme.mass.sum()) {}

  Matrix at(Index first, Index count, Index stride) const {
    const Index covariates = means_.size();
    Matrix terms(count, 1 + 2 * covariates);
    for (Index i = 0; i < count; ++i) terms(i, 0) = programme_.dose[first + i * stride] - mean_dose_;
    for (Index j = 0; j < covariates; ++j) {
      for (Index i = 0; i < count; ++i) {
        terms(i, 1 + j) = programme_.covariates(first + i * stride, j) - means_[j];
        terms(i, 1 + covariates + j) = terms(i, 0) * terms(i, 1 + j);
      }
    }
    return terms;
  }

 private:
  const Programme& programme_;
  double mean_dose_;
  Vector means_;
};

// Minimises log(sum(mass × exp(terms × coefficients))) and a ridge, by Newton's method.
Vector tilt_coefficients(const Matrix& terms, const Array& mass, Runtime& runtime) {
  const double ridge = kLeastTiltRidge + terms.cols() * mass.square().sum() / square(mass.sum());
  Newton newton(Vector::Zero(terms.cols()), {.tolerance = 1e-10});
  while (!newton.done()) {
    runtime.checkpoint();
    const Vector& at = newton.point();
    Vector shares = mass * times(terms, at).array().min(300).exp();
    const double total = shares.sum();
    if (!newton.accepts(-std::log(total) - ridge * at.squaredNorm() / 2)) continue;
    shares /= total;
    const Vector means = transposed_times(terms, shares), gradient = -means - ridge * at;
    const Matrix rooted = shares.cwiseSqrt().asDiagonal() * (terms.rowwise() - means.transpose());
    Matrix curvature = ridge * Matrix::Identity(terms.cols(), terms.cols());
    add_crossproduct(rooted, curvature);
    newton.step(gradient, Cholesky(curvature).solve(gradient));
  }
  return newton.converged() ? newton.point() : newton.best();
}

}  // namespace

Array balancing_tilt(const Programme& programme, Runtime& runtime) {
  const TiltTerms terms(programme);
  const Index stride = (programme.size() - 1) / kTiltPoints + 1, count = programme.size() / stride;
  const Vector coefficients = tilt_coefficients(terms.at(stride / 2, count, stride),
                                                programme.mass(Eigen::seqN(stride / 2, count, stride)), runtime);
  Array tilt(programme.size());
  for (Index first = 0; first < tilt.size(); first += count) {
    runtime.checkpoint();
    const Index size = std::min(count, tilt.size() - first);
    tilt.segment(first, size) =
        times(terms.at(first, size, 1), coefficients).array().max(-kMostLogTilt).min(kMostLogTilt).exp();
  }
  return tilt * (programme.mass.sum() / (programme.mass * tilt).sum());
}

}  // namespace cldrf::independence
