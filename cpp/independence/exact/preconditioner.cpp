#include "independence/exact/preconditioner.hpp"

#include "independence/where.hpp"

namespace cldrf::independence {

Preconditioner::Preconditioner(const Kernel& kernel, const Array& ridge, Runtime& runtime)
    : free_(Array::Zero(ridge.size())) {
  const Index most = ridge.size() / 10 + 1;
  factor_.setZero(ridge.size(), most);
  Array left = kernel.diagonal();
  for (Index k = 0, pivot; k < most && left.maxCoeff(&pivot) > 1e-3; ++k) {
    runtime.checkpoint();
    const Vector column = (kernel.column(pivot) - combination(factor_.row(pivot).head(k))) / std::sqrt(left(pivot));
    factor_.col(k) = column.cast<float>();
    left -= column.array().square();
  }
  // Without the mean, a pivot's diagonal would be zero and the search slower.
  precision_ = 1 / (left.max(0) + std::max(2 * left.mean(), 1e-2) + ridge);
  capacitance_ = Matrix::Identity(most, most);
}

void Preconditioner::restrict_to(const Array& free) {
  for (const double sign : {1, -1}) {
    const Indices moved = where(free - free_ == sign);
    if (moved.empty()) continue;
    const Array roots = precision_.sqrt();
    Matrix rows(count_of(moved), factor_.cols());
    for (Index j = 0; j < rows.cols(); ++j) {
      for (Index i = 0; i < rows.rows(); ++i) rows(i, j) = roots[moved[i]] * factor_(moved[i], j);
    }
    add_crossproduct(rows, capacitance_, sign);
  }
  if ((free != free_).any()) cholesky_ = DefiniteFactor(capacitance_);
  free_ = free;
}

Vector Preconditioner::operator()(const Vector& residual) const {
  const Eigen::VectorXf scaled = (free_ * precision_ * residual.array()).cast<float>();
  const Eigen::VectorXf projected = factor_.transpose() * scaled;
  const Vector explained = combination(cholesky_.solve(projected.cast<double>()).cast<float>());
  return free_ * precision_ * (residual - explained).array();
}

Vector Preconditioner::combination(const Eigen::VectorXf& coefficients) const {
  const Eigen::VectorXf sum = factor_.leftCols(coefficients.size()) * coefficients;
  return sum.cast<double>();
}

}  // namespace cldrf::independence
