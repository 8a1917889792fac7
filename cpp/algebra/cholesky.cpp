#include "algebra/lanes.hpp"
#include "algebra/least_squares.hpp"
#include "base/lists.hpp"

namespace cldrf {
namespace {

// A tile is a few registers of rows in a panel of columns. Its sums stay in registers, and need no packing.
constexpr int kPanel = 4, kRegisters = std::max(2, kPanel / kLanes), kTileRows = kRegisters * kLanes;

Index rounded_up(Index count, Index unit) { return (count + unit - 1) / unit * unit; }

Matrix padded_zeros(Index rows, Index columns) {
  return Matrix::Zero(rounded_up(rows, kTileRows), rounded_up(columns, kPanel));
}

// One tile of forward substitution: rows L'⁻¹. Their columns before `panel` are done, and those before `first` zero.
// `inverse_pivot` is asked once a column lacks only its scaling.
[[gnu::flatten]] void substitute(Matrix& rows, Index row, Index first, Index panel, const Matrix& lower,
                                 const auto& inverse_pivot) {
  const auto tile = [&](Index column) { return reinterpret_cast<Lanes*>(&rows(row, column)); };
  Lanes left[kPanel][kRegisters];
  const auto subtract = [&](int w, Index column) {
    abreast<kRegisters>([&](int i) { left[w][i] -= lower(panel + w, column) * tile(column)[i]; });
  };
  abreast<kPanel>([&](int w) { abreast<kRegisters>([&](int i) { left[w][i] = tile(panel + w)[i]; }); });
  for (Index column = first; column < panel; ++column) abreast<kPanel>([&](int w) { subtract(w, column); });
  abreast<kPanel>([&](int w) {
    for (int before = 0; before < w; ++before) subtract(w, panel + before);
    abreast<kRegisters>([&](int i) { tile(panel + w)[i] = left[w][i]; });
    const double scale = inverse_pivot(panel + w);
    abreast<kRegisters>([&](int i) { tile(panel + w)[i] = scale * left[w][i]; });
  });
}

}  // namespace

Cholesky::Cholesky(const Matrix& gram, double dependent)
    : size_(gram.rows()), lower_(padded_zeros(size_, size_)), inverse_diagonal_(Vector::Zero(lower_.cols())) {
  for (Index j = 0; j < size_; ++j) std::copy_n(&gram(j, j), size_ - j, &lower_(j, j));
  for (Index panel = 0; panel < size_; panel += kPanel) {
    Index row = panel / kTileRows * kTileRows;
    substitute(lower_, row, 0, panel, lower_, [&](Index j) {
      const bool kept = j < size_ && lower_(j, j) > std::max(dependent * gram(j, j), 1e-200);
      return inverse_diagonal_[j] = kept ? 1 / std::sqrt(lower_(j, j)) : 0;
    });
    while ((row += kTileRows) < size_) substitute(lower_, row, 0, panel, lower_, inverse_diagonal_);
  }
}

void Cholesky::divide(Matrix& rows, bool triangular) const {
  for (Index row = 0; row < rows.rows(); row += kTileRows) {
    const Index first = triangular ? row : 0;
    for (Index panel = first; panel < size_; panel += kPanel)
      substitute(rows, row, first, panel, lower_, inverse_diagonal_);
  }
}

Indices Cholesky::kept() const {
  Indices columns = up_to(size_);
  std::erase_if(columns, [&](Index j) { return !keeps(j); });
  return columns;
}

Vector Cholesky::whiten(Vector right) const {
  for (Index j = 0, below = size_ - 1; below >= 0; ++j, --below) {
    right[j] *= inverse_diagonal_[j];
    if (right[j] != 0) right.tail(below) -= right[j] * lower_.col(j).segment(j + 1, below);
  }
  return right;
}

Vector Cholesky::solve(Vector right) const {
  right = whiten(std::move(right));
  for (Index j = size_ - 1, below = 0; j >= 0; --j, ++below)
    right[j] = (right[j] - lower_.col(j).segment(j + 1, below).dot(right.tail(below))) * inverse_diagonal_[j];
  return right;
}

Matrix Cholesky::whiten_rows(const Matrix& rows) const {
  Matrix padded = padded_zeros(rows.rows(), size_);
  padded.topLeftCorner(rows.rows(), size_) = rows;
  divide(padded, false);
  return padded.topLeftCorner(rows.rows(), size_);
}

Matrix Cholesky::padded_inverse_root() const {
  Matrix padded = padded_zeros(size_, size_);
  padded.diagonal().setOnes();
  divide(padded, true);
  return padded;
}

Matrix Cholesky::inverse_root() const { return padded_inverse_root().topLeftCorner(size_, size_); }

Matrix Cholesky::inverse() const {
  Matrix lower = Matrix::Zero(size_, size_);
  add_crossproduct(whitening(), lower);
  return symmetric(std::move(lower));
}

Vector Cholesky::inverse_diagonal() const {
  const Matrix root = padded_inverse_root();
  Vector diagonal = Vector::Zero(size_);
  for (Index j = 0; j < size_; ++j) diagonal.head(j + 1) += root.col(j).head(j + 1).cwiseAbs2();
  return diagonal;
}

}  // namespace cldrf
