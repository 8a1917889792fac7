#pragma once

#include "algebra/dense.hpp"

namespace cldrf::independence {

// The Cholesky factor of a block tridiagonal matrix, built one block row at a time.
class BlockTridiagonal {
 public:
  explicit BlockTridiagonal(const Matrix& first) : pivots_{DefiniteFactor(first)} {}

  // `coupling` is symmetric, and lies between the last diagonal block and this one.
  void append(const Matrix& coupling, Matrix diagonal) {
    links_.push_back(pivots_.back().forward_columns(coupling));
    add_crossproduct(links_.back(), diagonal, -1);
    pivots_.emplace_back(std::move(diagonal));
  }

  // One column a block.
  Matrix solve(Matrix x) const {
    for (Index k = 0; k < x.cols(); ++k) {
      if (k > 0) x.col(k) -= transposed_times(links_[k - 1], x.col(k - 1));
      x.col(k) = pivots_[k].forward(x.col(k));
    }
    for (Index k = x.cols() - 1; k >= 0; --k) {
      if (k + 1 < x.cols()) x.col(k) -= times(links_[k], x.col(k + 1));
      x.col(k) = pivots_[k].backward(x.col(k));
    }
    return x;
  }

 private:
  std::vector<DefiniteFactor> pivots_;
  std::vector<Matrix> links_;
};

}  // namespace cldrf::independence
