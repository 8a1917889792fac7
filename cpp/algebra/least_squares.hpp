#pragma once

#include "algebra/dense.hpp"

namespace cldrf {

// A column is dependent when the columns before it leave less than this share of its sum of squares.
inline constexpr double kDependent = 1e-10;

// Cholesky factor of a Gram matrix's lower triangle that passes over dependent columns, as R's lm does: their
// coefficients are zero. Eigen's pivoted factors would choose which to drop by size, and so by the user's units.
class Cholesky {
 public:
  explicit Cholesky(const Matrix& gram, double dependent = kDependent);

  bool keeps(Index column) const { return inverse_diagonal_[column] > 0; }
  Indices kept() const;
  Index rank() const { return (inverse_diagonal_.array() > 0).count(); }
  Vector solve(Vector right) const;
  Matrix inverse() const;
  Vector inverse_diagonal() const;

  // L⁻¹ right: its squared norm is right' gram⁻¹ right.
  Vector whiten(Vector right) const;
  Matrix whitening() const { return inverse_root().transpose(); }
  // The same for each row of `rows`.
  Matrix whiten_rows(const Matrix& rows) const;

 private:
  Matrix inverse_root() const;  // L'⁻¹
  Matrix padded_inverse_root() const;
  void divide(Matrix& rows, bool triangular) const;

  Index size_;
  Matrix lower_;  // padded to whole tiles
  Vector inverse_diagonal_;
};

struct Regression {
  Vector coefficients;
  double squares;  // of the residuals
  Index rank;
};

// Weighted least squares from sums: the last column of `gram` on the others.
Regression regress(const Matrix& gram);

// The rows and columns of `matrix` that are listed.
Matrix submatrix(const Matrix& matrix, const Indices& kept);

}  // namespace cldrf
