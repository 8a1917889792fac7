#include "independence/exact/kernel.hpp"

#include "algebra/dense.hpp"
#include "independence/distances.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kTile = 8;
constexpr Index kStripes = 8;  // Fixed, so that sums do not depend on the threads.

Array mean_covariate_distances(const Programme& programme, Runtime& runtime) {
  const Index n = programme.size();
  Matrix sums = Matrix::Zero(n, kStripes);
  runtime.parallel_for(kStripes, [&](Index stripe) {
    for (Index i = stripe; i < n; i += kStripes) {
      const Array apart = distances(programme.covariates.bottomRows(n - i), programme.covariates.row(i));
      sums(i, stripe) += (programme.mass.tail(n - i) * apart).sum();
      Array::Map(&sums(i, stripe), n - i) += programme.mass(i) * apart;
    }
  });
  return row_sums(sums) / programme.mass.sum();
}

Array centring_offsets(const Array& means, const Array& mass, double constant) {
  return means + (constant - (mass * means).sum() / mass.sum()) / 2;
}

// The solver's hot loop, bound by memory: one reading of a panel serves both triangles.
void add_panel_product(const auto& panel, const double* x, double* sums) {
  using Lanes = Eigen::Array<double, kTile, 1>;
  const Lanes top = Lanes::Map(x);
  Eigen::Array<double, kTile, kTile> mirrored = decltype(mirrored)::Zero();
  for (Index i = 0, height = panel.cols(); i < height; i += kTile) {
    const Lanes beside = Lanes::Map(x + i);
    Lanes sum = Lanes::Map(sums + i);
#pragma GCC unroll 8
    for (Index j = 0; j < kTile; ++j) {
      const Lanes entries = panel.template block<kTile, 1>(0, i + j).template cast<double>();
      sum += entries * top(j);
      mirrored.col(j) += entries * beside;
    }
    Lanes::Map(sums + i) = sum;
  }
  Lanes::Map(sums) += mirrored.colwise().sum().transpose();
}

}  // namespace

Kernel::Kernel(const Programme& programme, Runtime& runtime)
    : programme_(programme),
      runtime_(runtime),
      covariate_offsets_(
          centring_offsets(mean_covariate_distances(programme, runtime), programme.mass, programme.dose_share())),
      dose_offsets_(centring_offsets(mean_distances(programme.dose, programme.mass), programme.mass,
                                     programme.covariate_share())),
      panels_((programme.size() + kTile - 1) / kTile),
      rough_panels_(panels_.size()) {
  runtime.parallel_for(count_of(panels_), [&](Index k) {
    const Index first = k * kTile, height = programme.size() - first, tiles = count_of(panels_) - k;
    Matrix columns = Matrix::Zero(tiles * kTile, kTile);
    for (Index j = 0; j < std::min(kTile, height); ++j) columns.col(j).head(height) = column_from(first, first + j);
    columns.topRows(kTile) /= 2;  // times() uses every tile twice, as itself and as its mirror image.
    panels_[k].resize(kTile, tiles * kTile);
    for (Index i = 0; i < columns.rows(); i += kTile) {
      panels_[k].block<kTile, kTile>(0, i) = columns.block<kTile, kTile>(i, 0);
    }
    rough_panels_[k] = panels_[k].cast<float>();
  });
}

Vector Kernel::column_from(Index first, Index j) const {
  const Index height = programme_.size() - first;
  const Array apart = distances(programme_.covariates.bottomRows(height), programme_.covariates.row(j));
  return (covariate_offsets_.tail(height) + covariate_offsets_(j) - apart) *
         (dose_offsets_.tail(height) + dose_offsets_(j) - (programme_.dose.tail(height) - programme_.dose(j)).abs());
}

template <class Panel>
Vector Kernel::product(const std::vector<Panel>& panels, const Vector& x) const {
  Array padded = Array::Zero(count_of(panels_) * kTile);
  padded.head(x.size()) = x;
  Matrix sums = Matrix::Zero(padded.size(), kStripes);
  runtime_.parallel_for(kStripes, [&](Index stripe) {
    for (Index k = stripe; k < count_of(panels_); k += kStripes) {
      add_panel_product(panels[k], &padded(k * kTile), &sums(k * kTile, stripe));
    }
  });
  return row_sums(sums).head(x.size());
}

Vector Kernel::times(const Vector& x) const { return product(panels_, x); }

Vector Kernel::roughly_times(const Vector& x) const {
  return product(rough_panels_, x).array() + 1e-7 * std::sqrt(x.size()) * diagonal() * x.array();
}

}  // namespace cldrf::independence
