#include "independence/exact/preconditioner.hpp"

#include <map>

#include "independence/approximate/landmarks.hpp"

namespace cldrf::independence {
namespace {

constexpr double kLeastPivot = 1e-3;
constexpr double kFactorRounding = 3e-6;  // of K's diagonal

// For each point, the first with the same covariates.
Indices first_alike(const Matrix& covariates) {
  std::map<std::vector<double>, Index> seen;
  Indices firsts;
  for (Index i = 0; i < covariates.rows(); ++i) {
    const Vector row = covariates.row(i);
    firsts.push_back(seen.try_emplace({row.data(), row.data() + row.size()}, i).first->second);
  }
  return firsts;
}

// Of the first columns.
Vector combination(const Eigen::MatrixXf& columns, const Eigen::VectorXf& coefficients) {
  const Eigen::VectorXf sum = columns.leftCols(coefficients.size()) * coefficients;
  return sum.cast<double>();
}

}  // namespace

Preconditioner::Preconditioner(const Programme& programme, const Kernel& kernel, const Array& ridge, Runtime& runtime)
    : kernel_(kernel), chains_(first_alike(programme.covariates)), links_(programme.size()) {
  const Index size = programme.size(), most = std::min<Index>(size / 10 + 1, 6 * std::sqrt(size));
  whitened_ = factor_.setZero(size, most);
  Array left = kernel.diagonal();
  Random random(0, 0);
  for (Index k = 0; k < most && left.maxCoeff() > kLeastPivot; ++k) {
    runtime.checkpoint();
    // The largest pivots are outlying points, which say little of the rest: the search would take twice the steps.
    const Index pivot = draw((left > kLeastPivot).select(left, 0), 1, random)[0];
    const Vector column =
        (kernel.column(pivot) - combination(factor_, factor_.row(pivot).head(k))) / std::sqrt(left(pivot));
    factor_.col(k) = column.cast<float>();
    left -= column.array().square();
  }
  // Without it, a pivot's variance would be zero and the search slower.
  shared_ = std::max(left.mean() / 2, 1e-2);
  variances_ = left.max(0) + shared_ + kFactorRounding * kernel.diagonal() + ridge;
  capacitance_ = Matrix::Identity(most, most);
}

Preconditioner::Link Preconditioner::link_between(Index point, Index previous) const {
  if (previous == point) return {point, 1 / std::sqrt(variances_(point)), 0};
  double covariance = kernel_.between_alike(point, previous) + shared_;
  for (Index k = 0; k < factor_.cols(); ++k)
    covariance -= static_cast<double>(factor_(point, k)) * factor_(previous, k);
  const double slope = covariance / variances_(previous);
  const double own = 1 / std::sqrt(std::max(variances_(point) - slope * covariance, kFactorRounding * shared_));
  return {previous, own, own * slope};
}

void Preconditioner::restrict_to(const Array& free) {
  Indices last(free.size(), -1), gone, come;
  for (Index i = 0; i < free.size(); ++i) {
    const bool was_free = links_[i].own > 0, is_free = free(i) > 0;
    const Index previous = last[chains_[i]] < 0 ? i : last[chains_[i]];
    if (is_free) last[chains_[i]] = i;
    if (was_free == is_free && (!is_free || previous == links_[i].previous)) continue;
    if (was_free) gone.push_back(i);
    if (is_free) come.push_back(i);
    links_[i] = is_free ? link_between(i, previous) : Link{};
  }
  if (gone.empty() && come.empty()) return;
  add_to_capacitance(gone, -1);
  for (Index k = 0; k < factor_.cols(); ++k) {
    for (const Index i : gone) whitened_(i, k) = 0;
    for (const Index i : come)
      whitened_(i, k) =
          static_cast<float>(links_[i].own * factor_(i, k) - links_[i].carried * factor_(links_[i].previous, k));
  }
  add_to_capacitance(come, 1);
  cholesky_ = DefiniteFactor(capacitance_);
}

void Preconditioner::add_to_capacitance(const Indices& points, double sign) {
  if (points.empty()) return;
  Matrix rows(count_of(points), whitened_.cols());
  for (Index k = 0; k < rows.cols(); ++k) {
    for (Index i = 0; i < rows.rows(); ++i) rows(i, k) = whitened_(points[i], k);
  }
  add_crossproduct(rows, capacitance_, sign);
}

Vector Preconditioner::operator()(const Vector& residual) const {
  Vector white(residual.size()), guess = Vector::Zero(residual.size());
  for (Index i = 0; i < white.size(); ++i)
    white(i) = links_[i].own * residual(i) - links_[i].carried * residual(links_[i].previous);
  const Eigen::VectorXf rounded = white.cast<float>(), projected = whitened_.transpose() * rounded;
  white -= combination(whitened_, cholesky_.solve(projected.cast<double>()).cast<float>());
  for (Index i = 0; i < white.size(); ++i) {
    guess(i) += links_[i].own * white(i);
    guess(links_[i].previous) -= links_[i].carried * white(i);
  }
  return guess;
}

}  // namespace cldrf::independence
