#include "independence/tilt.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kTiltPoints = 20000;
constexpr double kLeastTiltRidge = 0.03;  // where the doses do not overlap, no tilt balances them
constexpr double kMostLogTilt = 5;

// The terms, about the means that they should have.
class TiltTerms {
 public:
  explicit TiltTerms(const Programme& programme)
      : programme_(programme),
        mean_dose_((programme.mass * programme.dose).sum() / programme.mass.sum()),
        means_(programme.mass.matrix().transpose() * programme.covariates / programme.mass.sum()) {}

  Matrix at(Index first, Index count, Index stride) const {
    const auto points = Eigen::seqN(first, count, stride);
    const Vector dose = programme_.dose(points) - mean_dose_;
    const Matrix covariates = programme_.covariates(points, Eigen::placeholders::all).rowwise() - means_;
    Matrix terms(count, 1 + 2 * covariates.cols());
    terms << dose, covariates, dose.asDiagonal() * covariates;
    return terms;
  }

 private:
  const Programme& programme_;
  double mean_dose_;
  Eigen::RowVectorXd means_;
};

// Minimises log(sum(mass × exp(terms × coefficients))) and a ridge, by Newton's method.
Vector tilt_coefficients(const Matrix& terms, const Array& mass, Runtime& runtime) {
  const double ridge = kLeastTiltRidge + terms.cols() * mass.square().sum() / square(mass.sum());
  Newton newton(Vector::Zero(terms.cols()), {.tolerance = 1e-10});
  while (!newton.done()) {
    runtime.checkpoint();
    const Vector& at = newton.point();
    Vector shares = mass * (terms * at).array().min(300).exp();
    const double total = shares.sum();
    if (!newton.accepts(-std::log(total) - ridge * at.squaredNorm() / 2)) continue;
    shares /= total;
    const Vector means = terms.transpose() * shares, gradient = -means - ridge * at;
    const Matrix rooted = shares.cwiseSqrt().asDiagonal() * (terms.rowwise() - means.transpose());
    Matrix curvature = ridge * Matrix::Identity(terms.cols(), terms.cols());
    curvature.selfadjointView<Eigen::Lower>().rankUpdate(rooted.transpose());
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
        (terms.at(first, size, 1) * coefficients).array().max(-kMostLogTilt).min(kMostLogTilt).exp();
  }
  return tilt * (programme.mass.sum() / (programme.mass * tilt).sum());
}

}  // namespace cldrf::independence
