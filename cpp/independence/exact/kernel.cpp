#include "independence/exact/kernel.hpp"

#include "algebra/dense.hpp"
#include "algebra/lanes.hpp"
#include "independence/distances.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kTile = 8;
constexpr Index kStripes = 8;  // Fixed, so that sums do not depend on the threads.

using Tile = Eigen::Array<double, kTile, kTile>;
using TileColumn = Eigen::Array<double, kTile, 1>;

Array padded(const Array& values) {
  Array whole = Array::Zero((values.size() + kTile - 1) / kTile * kTile);
  whole.head(values.size()) = values;
  return whole;
}

// From the points that start at `row` to those that start at `column`, half a tile at a time so that it fits in
// registers.
[[gnu::flatten]] void tile_distances(const Matrix& points, Index row, Index column, double* tile) {
  constexpr Index kHalf = kTile / 2;
  for (Index first = 0; first < kTile; first += kHalf) {
    TileColumn squares[kHalf];
    abreast<kHalf>([&](int j) { squares[j].setZero(); });
    for (Index k = 0; k < points.cols(); ++k) {
      const TileColumn beside = TileColumn::Map(&points(row, k));
      abreast<kHalf>([&](int j) { squares[j] += (beside - points(column + first + j, k)).square(); });
    }
    abreast<kHalf>([&](int j) { Tile::Map(tile).col(first + j) = squares[j].sqrt(); });
  }
}

Array centring_offsets(const Array& means, const Array& mass, double constant) {
  return means + (constant - (mass * means).sum() / mass.sum()) / 2;
}

// The solver's hot loop, bound by memory: one reading of a panel serves both triangles.
void add_panel_product(const auto& panel, const double* x, double* sums) {
  const TileColumn top = TileColumn::Map(x);
  Tile mirrored = Tile::Zero();
  for (Index i = 0, height = panel.cols(); i < height; i += kTile) {
    const TileColumn beside = TileColumn::Map(x + i);
    TileColumn sum = TileColumn::Map(sums + i);
#pragma GCC unroll 8
    for (Index j = 0; j < kTile; ++j) {
      const TileColumn entries = panel.template block<kTile, 1>(0, i + j).template cast<double>();
      sum += entries * top(j);
      mirrored.col(j) += entries * beside;
    }
    TileColumn::Map(sums + i) = sum;
  }
  TileColumn::Map(sums) += mirrored.colwise().sum().transpose();
}

}  // namespace

// product() uses every tile twice, as itself and as its mirror image, so those on the diagonal are halved.
Kernel::Kernel(const Programme& programme, Runtime& runtime)
    : programme_(programme),
      runtime_(runtime),
      panels_((programme.size() + kTile - 1) / kTile),
      rough_panels_(panels_.size()) {
  const Index size = count_of(panels_) * kTile;
  Matrix points(size, programme.covariates.cols());
  for (Index k = 0; k < points.cols(); ++k) points.col(k) = padded(programme.covariates.col(k));
  // The panels first hold the distances, whose means the entries need.
  runtime.parallel_for(count_of(panels_), [&](Index k) {
    Matrix& panel = panels_[k];
    panel.resize(kTile, size - k * kTile);
    for (Index i = 0; i < panel.cols(); i += kTile) tile_distances(points, k * kTile + i, k * kTile, &panel(0, i));
    Tile::Map(panel.data()) /= 2;
  });
  const Array& mass = programme.mass;
  covariate_offsets_ = centring_offsets(times(mass / mass.sum()), mass, programme.dose_share());
  dose_offsets_ = centring_offsets(mean_distances(programme.dose, mass), mass, programme.covariate_share());

  const Array offsets = padded(covariate_offsets_), dose_offsets = padded(dose_offsets_), dose = padded(programme.dose);
  runtime.parallel_for(count_of(panels_), [&](Index k) {
    Matrix& panel = panels_[k];
    Tile::Map(panel.data()) *= 2;
    for (Index i = 0; i < panel.cols(); ++i) {
      const Index row = (k + i / kTile) * kTile, column = k * kTile + i % kTile;
      auto entries = TileColumn::Map(&panel(0, i));
      entries =
          (offsets.segment<kTile>(row) + offsets(column) - entries) *
          (dose_offsets.segment<kTile>(row) + dose_offsets(column) - (dose.segment<kTile>(row) - dose(column)).abs());
    }
    Tile::Map(panel.data()) /= 2;
    rough_panels_[k] = panel.cast<float>();
  });
}

Vector Kernel::column(Index j) const {
  const Array apart = distances(programme_.covariates, programme_.covariates.row(j));
  return (covariate_offsets_ + covariate_offsets_(j) - apart) *
         (dose_offsets_ + dose_offsets_(j) - (programme_.dose - programme_.dose(j)).abs());
}

double Kernel::between_alike(Index i, Index j) const {
  return 2 * covariate_offsets_(i) *
         (dose_offsets_(i) + dose_offsets_(j) - std::abs(programme_.dose(i) - programme_.dose(j)));
}

template <class Panel>
Vector Kernel::product(const std::vector<Panel>& panels, const Vector& x) const {
  const Array whole = padded(x);
  Matrix sums = Matrix::Zero(whole.size(), kStripes);
  runtime_.parallel_for(kStripes, [&](Index stripe) {
    for (Index k = stripe; k < count_of(panels_); k += kStripes) {
      add_panel_product(panels[k], &whole(k * kTile), &sums(k * kTile, stripe));
    }
  });
  return row_sums(sums).head(x.size());
}

Vector Kernel::times(const Vector& x) const { return product(panels_, x); }

Vector Kernel::roughly_times(const Vector& x) const {
  return product(rough_panels_, x).array() + 1e-7 * std::sqrt(x.size()) * diagonal() * x.array();
}

}  // namespace cldrf::independence
