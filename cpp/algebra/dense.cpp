#include "algebra/dense.hpp"

#include <Eigen/Cholesky>

namespace cldrf {

Matrix product(const Matrix& a, const Matrix& b) { return a * b; }

Vector times(const Matrix& a, const Vector& x) { return a * x; }

Vector transposed_times(const Matrix& a, const Vector& x) { return a.transpose() * x; }

Vector row_sums(const Matrix& a) { return a.rowwise().sum(); }

void add_crossproduct(const Matrix& z, Matrix& gram, double sign) {
  gram.selfadjointView<Eigen::Lower>().rankUpdate(z.transpose(), sign);
}

DefiniteFactor::DefiniteFactor(Matrix matrix) : lower_(std::move(matrix)) {
  exists_ = Eigen::LLT<Eigen::Ref<Matrix>>(lower_).info() == Eigen::Success;  // in place
}

double DefiniteFactor::log_determinant() const {
  double sum = 0;
  for (Index j = 0; j < lower_.rows(); ++j) sum += std::log(lower_(j, j));
  return 2 * sum;
}

Vector DefiniteFactor::forward(Vector right) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(right);
  return right;
}

Matrix DefiniteFactor::forward_columns(Matrix right) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(right);
  return right;
}

Vector DefiniteFactor::backward(Vector right) const {
  lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(right);
  return right;
}

}  // namespace cldrf
