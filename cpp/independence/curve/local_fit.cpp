#include "independence/curve/local_fit.hpp"

#include <Eigen/Cholesky>

#include "algebra/strip.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kFurtherPowers = 2;

}  // namespace

WeightedRows WeightedRows::subset(const Indices& places) const {
  WeightedRows part;
  part.dose = dose(places);
  part.covariates = covariates(places, Eigen::placeholders::all);
  part.mass = mass(places);
  part.outcome = outcome(places);
  part.weights = weights(places);
  return part;
}

// Calls visit(first, design, kernel) for the blocks of sorted rows in the window.
void LocalFit::for_each_block(const WeightedRows& rows, const auto& visit) const {
  const Index begin = std::ranges::lower_bound(rows.dose, dose_ - reach_) - rows.dose.begin();
  const Index end = std::ranges::upper_bound(rows.dose, dose_ + reach_) - rows.dose.begin();
  for (Index first = begin; first < end; first += kBlockRows) {
    const Index count = std::min(kBlockRows, end - first);
    visit(first, design(rows, first, count), kernel(rows, first, count));
  }
}

LocalFit::LocalFit(const WeightedRows& rows, double dose, double reach, int degree)
    : dose_(dose), reach_(reach), total_mass_(rows.mass.sum()), powers_(degree + 1) {
  const Index own = powers_ + 2 * rows.covariates.cols(), all = own + kFurtherPowers;
  Matrix gram = Matrix::Zero(all, all);
  Vector moments = Vector::Zero(all);
  for_each_block(rows, [&](Index first, Matrix block, const Array& weights) {
    moments.noalias() += block.transpose() * (weights * rows.outcome.segment(first, weights.size())).matrix();
    block.array().colwise() *= weights.sqrt().eval();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(block.transpose());
  });
  // A covariate may be constant within the window, or repeat another, and the doses may be few.
  gram.diagonal().tail(all - powers_).array() += 1e-8 * gram(0, 0);
  const auto solve = [&](const Matrix& right) -> Matrix {
    return gram.topLeftCorner(right.rows(), right.rows()).ldlt().solve(right);
  };
  inverse_ = solve(Matrix::Identity(own, own));
  coefficients_ = solve(moments.head(own));
  plain = units() * solve(moments.head(powers_)).topRows<2>();
  adjusted = units() * coefficients_.head<2>();

  Eigen::MatrixX2d levers = -solve(Matrix::Identity(all, 2)) * units();
  levers.topRows(own) += inverse_.leftCols<2>() * units();
  smoothing = levers.transpose() * moments;
  smoothing_variance = variance_of(rows, levers);
}

// Of the weighted sums of the outcome times the design, combined by each lever.
Eigen::Vector2d LocalFit::variance_of(const WeightedRows& rows, const Eigen::MatrixX2d& levers) const {
  const Index own = coefficients_.size();
  Eigen::MatrixX2d by_unit = Eigen::MatrixX2d::Zero(rows.units.size() > 0 ? rows.units.maxCoeff() + 1 : 0, 2);
  Eigen::Vector2d squares = Eigen::Vector2d::Zero();
  double weight = 0, squared_weight = 0;
  for_each_block(rows, [&](Index first, const Matrix& block, const Array& weights) {
    const Array residuals = rows.outcome.segment(first, weights.size()) - (block.leftCols(own) * coefficients_).array();
    const Eigen::MatrixX2d parts = (weights * residuals).matrix().asDiagonal() * block.lazyProduct(levers);
    for (Index i = 0; by_unit.size() > 0 && i < parts.rows(); ++i) by_unit.row(rows.units(first + i)) += parts.row(i);
    squares += parts.colwise().squaredNorm();
    weight += weights.sum(), squared_weight += weights.square().sum();
  });
  if (by_unit.size() > 0) squares = by_unit.colwise().squaredNorm();
  return squares / std::max(1 - own * squared_weight / square(weight), 0.05);  // a fit shrinks its residuals
}

Eigen::MatrixX2d LocalFit::influence(const WeightedRows& rows) const {
  const Index count = rows.dose.size();
  const Matrix& covariates = rows.covariates;
  const Eigen::MatrixX2d effects = coefficients_.tail(2 * covariates.cols()).reshaped(covariates.cols(), 2);
  Eigen::MatrixX2d parts = (rows.mass / total_mass_).matrix().asDiagonal() * (covariates * effects);
  if (reaches(rows.dose.minCoeff(), rows.dose.maxCoeff())) {
    const Matrix whole = design(rows, 0, count);
    const auto block = whole.leftCols(inverse_.cols());
    const Matrix pull = block * inverse_;
    const Array weights = kernel(rows, 0, count), leverage = weights * block.cwiseProduct(pull).rowwise().sum().array();
    const Array residuals = rows.outcome - (block * coefficients_).array();
    // Leave-one-out residuals (HC3): in the tails a few heavy rows carry the fit.
    parts += (weights * residuals / (1 - leverage).max(1e-6)).matrix().asDiagonal() * pull.leftCols<2>();
  }
  return parts * units();
}

// Powers of the offset, the covariates, the covariates times the offset, and the further powers.
Matrix LocalFit::design(const WeightedRows& rows, Index first, Index count) const {
  const Vector offset = offsets(rows, first, count);
  const Index p = rows.covariates.cols();
  Matrix columns(count, powers_ + 2 * p + kFurtherPowers);
  columns.col(0).setOnes();
  for (Index j = 1; j < powers_; ++j) columns.col(j) = columns.col(j - 1).cwiseProduct(offset);
  columns.middleCols(powers_, p) = rows.covariates.middleRows(first, count);
  columns.middleCols(powers_ + p, p) = offset.asDiagonal() * rows.covariates.middleRows(first, count);
  for (Index j = powers_ + 2 * p, lower = powers_ - 1; j < columns.cols(); lower = j++)
    columns.col(j) = columns.col(lower).cwiseProduct(offset);
  return columns;
}

Array LocalFit::kernel(const WeightedRows& rows, Index first, Index count) const {
  return rows.weights.segment(first, count) * (1 - offsets(rows, first, count).abs().cube()).max(0).cube();
}

}  // namespace cldrf::independence
