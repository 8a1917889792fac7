#include "rows/unit_leverage.hpp"

#include <numbers>

namespace cldrf {
namespace {

// The leverages of all units add up to the number of columns, so the work on those above this is bounded.
constexpr double kSlightLeverage = 0.005;
constexpr double kRootError = 1e-8;
constexpr Index kMostRootNodes = 16;
constexpr double kMostUnitShare = 0.999;
constexpr Index kWaitingUnits = 64;

// ((I - H)^(-1/2) - I) H⁻¹ right, for the lower triangle of H, whose eigenvalues are at most `bound`. It is the
// midpoint rule for (1 - h)^(-1/2) = the mean over θ of 1 / (1 - h sin² θ), which stays finite at h = 1.
Matrix root_excess(const Matrix& hat, double bound, const Matrix& right) {
  const double root = std::sqrt(std::max(1 - bound, 1e-12)), rate = (1 - root) / (1 + root);
  const double nodes = std::min<double>(std::ceil(std::log(kRootError / 2) / std::log(rate) / 2), kMostRootNodes);
  Matrix sum = Matrix::Zero(right.rows(), right.cols());
  for (double node = 0.5; node < nodes; ++node) {
    const double part = square(std::sin(std::numbers::pi / 2 * node / nodes));
    const DefiniteFactor factor(Matrix::Identity(hat.rows(), hat.rows()) - part * hat);
    for (Index j = 0; factor.exists() && j < right.cols(); ++j) sum.col(j) += part / nodes * factor.solve(right.col(j));
  }
  return sum;
}

}  // namespace

UnitLeverage::UnitLeverage(const Matrix& gram, double weight, const Matrix& contrasts, Matrix* sums)
    : factor_(gram),
      leverage_(factor_),
      colouring_(factor_.whiten_rows(gram)),
      solved_(contrasts),
      whitened_(factor_.whiten_rows(contrasts.transpose()).transpose()),
      total_weight_(weight),
      sums_(sums),
      design_(gram.rows()),
      variances_(contrasts.cols()),
      variance_(Vector::Zero(contrasts.cols())),
      score_(Vector::Zero(gram.rows())),
      kept_(gram.rows() + kBlockRows, gram.rows()),
      pulls_(contrasts.cols(), Matrix(kWaitingUnits, gram.rows())) {
  for (Index k = 0; k < contrasts.cols(); ++k) solved_.col(k) = factor_.solve(contrasts.col(k));
  sums_[kMoments].setZero(contrasts.cols(), kMomentCount);
}

void UnitLeverage::load(const Columns& design, const Columns& scores, const Strip& working_weight, const Strip& weight,
                        Index rows) {
  scores_ = scores, weights_ = weight, rows_ = rows;
  const Strip roots = working_weight.sqrt();
  for (Index j = 0; j < count_of(design); ++j) design_[j] = roots * *design[j];
  leverages_ = working_weight * leverage_(design);
  for (Index k = 0; k < count_of(variances_); ++k) {
    combine(design, solved_.col(k).data(), variances_[k]);
    variances_[k] = working_weight * variances_[k].square();
  }
}

void UnitLeverage::add(Index begin, Index end) {
  const auto sum = [&](const Strip& values) { return values.segment(begin, end - begin).sum(); };
  trace_ += sum(leverages_), weight_ += sum(weights_);
  squared_weight_ += weights_.segment(begin, end - begin).square().sum();
  for (Index k = 0; k < variance_.size(); ++k) variance_[k] += sum(variances_[k]);
  if (trace_ <= kSlightLeverage && end < rows_) return;  // it ends here, and needs nothing more
  for (Index j = 0; j < score_.size(); ++j) score_[j] += sum(*scores_[j]);
  keep(begin, end);
}

void UnitLeverage::keep(Index begin, Index end) {
  for (Index row = begin; row < end; ++row) {
    if (leverages_[row] == 0) continue;
    for (Index j = 0; j < kept_.cols(); ++j) kept_(count_, j) = design_[j][row];
    ++count_;
  }
  if (count_ > kept_.cols() || gram_.size() > 0) fold();
}

void UnitLeverage::fold() {
  if (gram_.size() == 0) gram_.setZero(kept_.cols(), kept_.cols());
  if (count_ > 0) add_crossproduct(kept_.topRows(count_), gram_);
  count_ = 0;
}

UnitLeverage::Correction UnitLeverage::close(bool crossed) {
  Correction correction{1 / std::sqrt(1 - std::min(weight_ / total_weight_, kMostUnitShare))};
  // A weight is no precision, so a unit whose rows have more of it adds more to a variance than its leverage says.
  const double noise = squared_weight_ / (weight_ + 1e-300);
  variance_ *= noise;
  Matrix& moments = sums_[kMoments];
  moments.col(kVariance) += variance_;
  if (trace_ > kSlightLeverage) {
    correction.rest = corrected_score(noise) / (crossed ? 1 : correction.factor) - score_;
  } else {
    moments.col(kSeen) += variance_;
    moments.col(kSeenSquares) += variance_.cwiseAbs2();
  }
  trace_ = weight_ = squared_weight_ = 0, count_ = 0;
  variance_.setZero(), score_.setZero(), gram_.resize(0, 0);
  return correction;
}

// With whitened rows Z, the block of the hat matrix is Z Z'. Z' Z has the same eigenvalues, and the smaller is used.
Vector UnitLeverage::corrected_score(double noise) {
  const Index contrasts = whitened_.cols();
  Matrix vectors(whitened_.rows(), contrasts + 1), pulls;
  vectors << whitened_, factor_.whiten(score_);
  Matrix change;
  if (gram_.size() > 0) {
    const Matrix hat = factor_.whiten_rows(factor_.whiten_rows(symmetric(gram_)).transpose());
    change = product(hat, root_excess(hat, hat.norm(), vectors));
    pulls = product(hat, vectors += change);
  } else {
    const Matrix rows = factor_.whiten_rows(kept_.topRows(count_)), columns = rows.transpose();
    const Matrix hat = product(rows, columns);
    change = product(columns, root_excess(hat, hat.norm(), product(rows, vectors)));
    pulls = product(columns, product(rows, vectors += change));
  }
  for (Index k = 0; k < contrasts; ++k) {
    const double pull = noise * pulls.col(k).squaredNorm(), seen = noise * vectors.col(k).dot(pulls.col(k)) - pull;
    sums_[kMoments](k, kSeen) += seen;
    sums_[kMoments](k, kSeenSquares) += square(seen) - square(pull);  // which the overlaps will count
    pulls_[k].row(waiting_) = std::sqrt(noise) * pulls.col(k);
  }
  if (++waiting_ == kWaitingUnits) finish();
  return score_ + times(colouring_, change.col(contrasts));
}

// Two units' terms in a variance are correlated, by the product of their pulls on the coefficients.
void UnitLeverage::finish() {
  for (Index k = 0; waiting_ > 0 && k < count_of(pulls_); ++k) {
    Matrix& overlaps = sums_[kOverlaps + k];
    if (overlaps.size() == 0) overlaps.setZero(score_.size(), score_.size());
    add_crossproduct(pulls_[k].topRows(waiting_), overlaps);
  }
  waiting_ = 0;
}

Vector UnitLeverage::freedom(const Matrix* sums, Index contrasts) {
  Vector freedom = Vector::Zero(contrasts);
  for (Index k = 0; k < contrasts; ++k) {
    const Vector moments = sums[kMoments].row(k);
    if (!(moments[kSeen] > moments[kVariance] / 2)) continue;
    const double squares = moments[kSeenSquares] + symmetric(sums[kOverlaps + k]).squaredNorm();
    freedom[k] = std::max(square(moments[kSeen]) / squares, 1.0);
  }
  return freedom;
}

}  // namespace cldrf
