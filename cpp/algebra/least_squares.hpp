#pragma once

#include "algebra/dense.hpp"

namespace cldrf {

// A column is dependent when the columns before it leave less than this share of its sum of squares.
inline constexpr double kDependent = 1e-10;

// Cholesky factor of a Gram matrix's lower triangle that passes over dependent columns, as R's lm does: their
// coefficients are zero. Eigen's pivoted factors would choose which to drop by size, and so by the user's units.
class Cholesky {
 public:
  explicit Cholesky(Matrix gram, double dependent = kDependent);

  bool keeps(Index column) const { return inverse_diagonal_[column] > 0; }
  Indices kept() const;
  Index rank() const { return (inverse_diagonal_.array() > 0).count(); }
  Vector solve(Vector right) const;
  Matrix inverse() const;

  // L⁻¹ right: its squared norm is right' gram⁻¹ right.
  Vector whiten(Vector right) const;
  Matrix whitening() const;

 private:
  Matrix lower_;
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
