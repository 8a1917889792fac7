#include "absorption/solver.hpp"

#include <unordered_map>
#include <utility>

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

// Shares of a column's sum of squares. The error of a Gram matrix is the square of the effects' error.
constexpr double kSolvedShare = 1e-14, kAbsorbedShare = 1e-9;
constexpr Index kMostSolverSteps = 10000;
constexpr Index kDirectLevelsEach = 6;  // for each column: about the steps that the gradients would take

Vector products_by_row(const Matrix& a, const Matrix& b) {
  Vector sums = Vector::Zero(a.rows());
  for (Index level = 0; level < a.cols(); ++level) sums += a.col(level).cwiseProduct(b.col(level));
  return sums;
}

}  // namespace

void EffectSolver::start(const Matrix* sums) {
  moments_ = sums[Within::kMoments];
  freedom_ = sums[Within::kNestedFreedom](0);
  const Matrix& weights = sums[Within::kLevelWeights];
  request_.level_weights.resize(weights.cols());
  for (Index level = 0; level < weights.cols(); ++level) {
    request_.level_weights[level] = weights(0, level);
    freedom_ += weights(1, level) / (weights(0, level) + 1e-200);
  }
  right_ = residual_ = weights.cols() > 0 ? sums[Within::kByLevel] : Matrix(moments_.rows(), 0);
  solution_ = request_.crossed = Matrix::Zero(right_.rows(), right_.cols());
  progress_.setZero(right_.rows());
}

void EffectSolver::solve_directly(const Matrix& minus_gram) {
  // A level that the nested effect absorbs is left with rounding errors, which must not count as its own variation.
  Matrix gram = -minus_gram;
  for (Index level = 0; level < gram.cols(); ++level) {
    if (gram(level, level) < kAbsorbedShare * request_.level_weights[level]) gram(level, level) = 0;
  }
  solution_ = product(right_, Cholesky(gram).inverse());
  finish();
}

void EffectSolver::update(const Matrix* sums) {
  if (direct_) return solve_directly(sums[Within::kByLevel]);
  Matrix& direction = request_.crossed;
  if (steps_++ == 0) {
    start(sums);
    direct_ = direction.cols() > 0 && direction.cols() <= kDirectLevelsEach * direction.rows();
    if (direct_) return void(direction.setIdentity(direction.cols(), direction.cols()));
  } else {
    const Matrix& minus_image = sums[Within::kByLevel];
    const Array curvature = -products_by_row(direction, minus_image);
    const Vector length = (curvature > 0).select(progress_.array() / curvature, 0.0);
    for (Index level = 0; level < direction.cols(); ++level) {
      solution_.col(level) += length.cwiseProduct(direction.col(level));
      residual_.col(level) += length.cwiseProduct(minus_image.col(level));
    }
  }
  Matrix scaled = residual_;
  for (Index level = 0; level < scaled.cols(); ++level) scaled.col(level) /= request_.level_weights[level] + 1e-200;
  const Vector before = std::exchange(progress_, products_by_row(residual_, scaled));
  const Array open = (progress_.array() > kSolvedShare * moments_.col(1).array()).cast<double>();
  if (open.sum() == 0) return finish();
  if (steps_ == kMostSolverSteps)
    throw InputError("The fixed effects cannot be told apart, as too few rows connect their levels. Leave one out.");
  const Array carried = (before.array() > 0).select(progress_.array() / before.array(), 0.0);
  for (Index level = 0; level < scaled.cols(); ++level)
    direction.col(level) = open * (scaled.col(level).array() + carried * direction.col(level).array());
}

// A column that the effects absorb becomes zero, so that its rounding errors cannot pass for a term.
void EffectSolver::finish() {
  const Array left = moments_.col(2) - products_by_row(solution_, right_);
  request_.varies = (left > kAbsorbedShare * moments_.col(1).array()).cast<double>();
  request_.means = request_.varies.cwiseProduct(moments_.col(0)) / moments_(0, 0);
  request_.means[0] = 1;
  request_.means.tail(1) = moments_.col(0).tail(1) / moments_(0, 0);
  request_.crossed = std::move(solution_);
}

Table with_compact_levels(Table table) {
  std::unordered_map<std::int32_t, std::int32_t> places;
  for (Index id = kCrossedEffects; id < count_of(table.ids); ++id) {
    std::int32_t* const codes = table.allocate<std::int32_t>();
    for (Index row = 0; row < table.rows; ++row)
      codes[row] = places.emplace(table.ids[id][row], places.size()).first->second;
    table.ids[id] = codes;
  }
  return table;
}

}  // namespace cldrf
