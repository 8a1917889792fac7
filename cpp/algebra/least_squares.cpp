#include "algebra/least_squares.hpp"

#include "base/lists.hpp"

namespace cldrf {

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
    std::ranges::transform(kept, &part(0, j), [column = &matrix(0, kept[j])](Index i) { return column[i]; });
  }
  return part;
}

}  // namespace cldrf
