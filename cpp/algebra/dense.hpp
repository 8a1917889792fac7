// Eigen's products and its blocked Cholesky factor, compiled once. Written inline, each new form of operand costs the
// compiler up to a second.
#pragma once

#include "base/types.hpp"

namespace cldrf {

// a b
Matrix product(const Matrix& a, const Matrix& b);

// a x, and a' x
Vector times(const Matrix& a, const Vector& x);
Vector transposed_times(const Matrix& a, const Vector& x);

Vector row_sums(const Matrix& a);

// Adds sign × z' z to the lower triangle of `gram`.
void add_crossproduct(const Matrix& z, Matrix& gram, double sign = 1);

// L L' of a large positive definite matrix, from its lower triangle. Unlike `Cholesky`, it drops no column.
class DefiniteFactor {
 public:
  DefiniteFactor() = default;
  explicit DefiniteFactor(Matrix matrix);

  bool exists() const { return exists_; }  // false if the matrix was not positive definite
  double log_determinant() const;

  Vector forward(Vector right) const;  // L⁻¹ right
  Matrix forward_columns(Matrix right) const;
  Vector backward(Vector right) const;  // L'⁻¹ right
  Vector solve(Vector right) const { return backward(forward(std::move(right))); }

 private:
  Matrix lower_;
  bool exists_ = false;
};

}  // namespace cldrf
