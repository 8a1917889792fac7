#include "independence/approximate/covariate_basis.hpp"

#include "algebra/dense.hpp"
#include "independence/approximate/landmarks.hpp"
#include "independence/distances.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kLandmarks = 256, kLandmarksOnALine = 64;
constexpr Index kSampled = 32 * kLandmarks;
constexpr Index kCentringRows = 256;

// Single precision takes roots four times as fast. In chunks of one size, a row is rounded alike wherever it falls.
constexpr Index kChunkRows = 64;
using Chunk = Eigen::Array<float, kChunkRows, 1>;
using ChunkPoints = Eigen::Array<float, kChunkRows, Eigen::Dynamic>;

[[gnu::flatten]] Chunk chunk_distances(const ChunkPoints& points, const float* origin) {
  Chunk squares = (points.col(0) - origin[0]).square();
  for (Index j = 1; j < points.cols(); ++j) squares += (points.col(j) - origin[j]).square();
  return squares.sqrt();
}

Vector mean_features(const CovariateBasis& basis, const Programme& programme, Runtime& runtime) {
  constexpr Index kParts = 16;
  Matrix sums = Matrix::Zero(basis.size(), kParts);
  runtime.parallel_for(kParts, [&](Index part) {
    for (Index first = part * kCentringRows; first < programme.size(); first += kParts * kCentringRows) {
      runtime.checkpoint();
      const Index rows = std::min(kCentringRows, programme.size() - first);
      sums.col(part) +=
          transposed_times(basis(programme.covariates.middleRows(first, rows)), programme.mass.segment(first, rows));
    }
  });
  return row_sums(sums) / programme.mass.sum();
}

}  // namespace

// With the first landmark as origin, |x| + |y| - |x - y| is positive definite, and centring it gives Kx.
CovariateBasis::CovariateBasis(const Programme& programme, std::uint64_t seed, Runtime& runtime) {
  Random random(seed, 0);
  const Matrix sample = programme.covariates(draw(programme.mass, kSampled, random), Eigen::placeholders::all);
  landmarks_ = landmarks(sample, sample.cols() == 1 ? kLandmarksOnALine : kLandmarks, random, runtime).cast<float>();
  const Matrix points = landmarks_.cast<double>();
  const Array from_origin = distances(points, points.row(0));
  centre_ = -from_origin;

  precision = 1e-6 * Matrix::Identity(size(), size());
  for (Index j = 1; j < size(); ++j)
    precision.col(j).array() += from_origin + from_origin(j) - distances(points, points.row(j));
  precision.col(0) = Vector::Unit(size(), 0) / programme.dose_share();
  Matrix whitened = DefiniteFactor(precision).forward_columns((*this)(sample).transpose());
  whitened.row(0).setZero();
  const double captured = whitened.squaredNorm();
  mean_missed = std::max(0.0, 2 * distances(sample, points.row(0)).mean() - captured / kSampled);
  mean_diagonal =
      distances(sample.topRows(kSampled - 1) - sample.bottomRows(kSampled - 1), Vector::Zero(sample.cols())).mean();

  centre_ += mean_features(*this, programme, runtime);
}

Matrix CovariateBasis::operator()(const Eigen::Ref<const Matrix>& covariates) const {
  Matrix features(covariates.rows(), size());
  features.col(0).setOnes();
  ChunkPoints points = ChunkPoints::Zero(kChunkRows, covariates.cols());
  for (Index first = 0; first < covariates.rows(); first += kChunkRows) {
    const Index rows = std::min(kChunkRows, covariates.rows() - first);
    points.topRows(rows) = covariates.middleRows(first, rows).cast<float>();
    const Chunk from_origin = chunk_distances(points, &landmarks_(0, 0));
    for (Index j = 1; j < size(); ++j) {
      const Chunk nearer = from_origin - chunk_distances(points, &landmarks_(j, 0));
      features.col(j).segment(first, rows) = nearer.head(rows).cast<double>() - centre_(j);
    }
  }
  return features;
}

}  // namespace cldrf::independence
