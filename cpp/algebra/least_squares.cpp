#include "algebra/least_squares.hpp"

#include "base/lists.hpp"

namespace cldrf {

Cholesky::Cholesky(Matrix gram, double dependent) : lower_(std::move(gram)), inverse_diagonal_(lower_.rows()) {
  const Index size = lower_.rows();
  for (Index j = 0; j < size; ++j) {
    const double whole = lower_(j, j);
    auto column = lower_.col(j).tail(size - j);
    column.noalias() -= lower_.bottomLeftCorner(size - j, j) * lower_.row(j).head(j).transpose();
    inverse_diagonal_[j] = column[0] > std::max(dependent * whole, 1e-200) ? 1 / std::sqrt(column[0]) : 0;
    column *= inverse_diagonal_[j];
  }
}

Indices Cholesky::kept() const {
  Indices columns = up_to(lower_.rows());
  std::erase_if(columns, [&](Index j) { return !keeps(j); });
  return columns;
}

Vector Cholesky::whiten(Vector right) const {
  for (Index j = 0, below = right.size() - 1; below >= 0; ++j, --below) {
    right[j] *= inverse_diagonal_[j];
    if (right[j] != 0) right.tail(below) -= right[j] * lower_.col(j).tail(below);
  }
  return right;
}

Vector Cholesky::solve(Vector right) const {
  right = whiten(std::move(right));
  for (Index j = right.size() - 1, below = 0; j >= 0; --j, ++below) {
    right[j] = (right[j] - lower_.col(j).tail(below).dot(right.tail(below))) * inverse_diagonal_[j];
  }
  return right;
}

Matrix Cholesky::whitening() const {
  Matrix whitening(lower_.rows(), lower_.rows());
  for (Index j = 0; j < whitening.cols(); ++j) whitening.col(j) = whiten(Vector::Unit(whitening.rows(), j));
  return whitening;
}

Matrix Cholesky::inverse() const {
  const Matrix root = whitening();
  return product(root.transpose(), root);
}

Regression regress(const Matrix& gram) {
  const Index size = gram.rows() - 1;
  const Cholesky factor(gram.topLeftCorner(size, size));
  const Vector cross = gram.row(size).head(size);
  const Vector coefficients = factor.solve(cross);
  return {coefficients, std::max(gram(size, size) - coefficients.dot(cross), 0.0), factor.rank()};
}

Matrix submatrix(const Matrix& matrix, const Indices& kept) {
  Matrix part(count_of(kept), count_of(kept));
  for (Index j = 0; j < part.cols(); ++j) {
    for (Index i = 0; i < part.rows(); ++i) part(i, j) = matrix(kept[i], kept[j]);
  }
  return part;
}

}  // namespace cldrf
