#include "independence/curve/local_fit.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/strip.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kFurtherPowers = 2;
constexpr double kTellingLeverage = 0.02;  // of a unit; below it, its rows are left out one by one

Array leverages_of(const Matrix& block, const Matrix& solved, const Array& weights) {
  Array leverage = Array::Zero(block.rows());
  for (Index j = 0; j < block.cols(); ++j) leverage += block.col(j).array() * solved.col(j).array();
  return weights * leverage;
}

}  // namespace

WeightedRows WeightedRows::subset(const Indices& places) const {
  WeightedRows part;
  part.dose = dose(places);
  part.covariates = covariates(places, Eigen::placeholders::all);
  part.mass = mass(places);
  part.outcome = outcome(places);
  part.weights = weights(places);
  if (units.size() > 0) part.units = units(places);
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
    moments += transposed_times(block, weights * rows.outcome.segment(first, weights.size()));
    block.array().colwise() *= weights.sqrt().eval();
    add_crossproduct(block, gram);
  });
  // A covariate may be constant within the window, or repeat another, and the doses may be few.
  for (Index j = powers_; j < all; ++j) gram(j, j) += 1e-8 * gram(0, 0);
  const auto factor_of = [&](Index columns) { return Cholesky(gram.topLeftCorner(columns, columns), 0); };
  const Cholesky with_covariates = factor_of(own), with_further_powers = factor_of(all);
  inverse_ = Matrix::Zero(all, all);
  inverse_.topLeftCorner(own, own) = with_covariates.inverse();
  coefficients_ = Vector::Zero(all);
  coefficients_.head(own) = with_covariates.solve(moments.head(own));
  const Vector powers_alone = factor_of(powers_).solve(moments.head(powers_));

  Contrasts contrasts;
  for (const Index j : {0, 1}) {
    plain[j] = rescaling(j) * powers_alone[j];
    adjusted[j] = rescaling(j) * coefficients_[j];
    contrasts[j] = rescaling(j) * (inverse_.col(j) - with_further_powers.solve(Vector::Unit(all, j)));
    smoothing[j] = contrasts[j].dot(moments);
  }
  smoothing_variance = variance_of(rows, contrasts);
  if (rows.units.size() > 0) leave_out_units(rows, gram.topLeftCorner(own, own), moments.head(own));
}

void LocalFit::leave_out_units(const WeightedRows& rows, const Matrix& gram, const Vector& moments) {
  Array leverage = Array::Zero(rows.units.maxCoeff() + 1);
  Indices window;
  for_each_block(rows, [&](Index first, const Matrix& block, const Array& weights) {
    const Array own = leverages_of(block, product(block, inverse_), weights);
    for (Index i = 0; i < own.size(); ++i) leverage[rows.units[first + i]] += own[i], window.push_back(first + i);
  });
  std::map<int, Indices> places;
  for (const Index row : window) {
    if (leverage[rows.units[row]] > kTellingLeverage) places[rows.units[row]].push_back(row);
  }
  for (const auto& [unit, own] : places) {
    const WeightedRows part = rows.subset(own);
    const Array weights = kernel(part, 0, count_of(own));
    Matrix block = design(part, 0, count_of(own)).leftCols(gram.cols()), rest = gram;
    const Vector right = moments - transposed_times(block, weights * part.outcome);
    block.array().colwise() *= weights.sqrt().eval();
    add_crossproduct(block, rest, -1);
    rest.diagonal() += 1e-12 * gram.diagonal();  // above the rounding in a column that was the unit's alone
    Vector& coefficients = without_unit_[unit] = Vector::Zero(coefficients_.size());
    coefficients.head(gram.cols()) = Cholesky(rest, 1e-7).solve(right);
  }
}

// The sandwich variance of each contrast of the sums of weight × outcome × design.
LocalFit::Pair LocalFit::variance_of(const WeightedRows& rows, const Contrasts& contrasts) const {
  Matrix by_unit = Matrix::Zero(rows.units.size() > 0 ? rows.units.maxCoeff() + 1 : 0, 2);
  Pair squares{};
  double weight = 0, squared_weight = 0;
  for_each_block(rows, [&](Index first, const Matrix& block, const Array& weights) {
    const Array residuals = weighted_residuals(rows, first, block, weights);
    for (const Index j : {0, 1}) {
      const Array scores = residuals * times(block, contrasts[j]).array();
      for (Index i = 0; by_unit.size() > 0 && i < scores.size(); ++i) by_unit(rows.units(first + i), j) += scores[i];
      squares[j] += scores.square().sum();
    }
    weight += weights.sum(), squared_weight += weights.square().sum();
  });
  const Index own = coefficients_.size() - kFurtherPowers;
  for (const Index j : {0, 1}) {
    if (by_unit.size() > 0) squares[j] = by_unit.col(j).squaredNorm();
    squares[j] /= std::max(1 - own * squared_weight / square(weight), 0.05);  // a fit shrinks its residuals
  }
  return squares;
}

std::array<Array, 2> LocalFit::influence(const WeightedRows& rows) const {
  const Index count = rows.dose.size(), p = rows.covariates.cols();
  std::array<Array, 2> influence;
  for (const Index j : {0, 1}) {
    const Vector effects = rescaling(j) / total_mass_ * coefficients_.segment(powers_ + j * p, p);
    influence[j] = rows.mass * times(rows.covariates, effects).array();
  }
  if (!reaches(rows.dose.minCoeff(), rows.dose.maxCoeff())) return influence;
  const Matrix block = design(rows, 0, count), solved = product(block, inverse_);
  const Array weights = kernel(rows, 0, count);
  // Leave-one-out residuals (HC3): in the tails a few heavy rows carry the fit. With units, a whole one is left out.
  Array residuals = weighted_residuals(rows, 0, block, weights) / (1 - leverages_of(block, solved, weights)).max(1e-6);
  for (Index i = 0; i < rows.units.size(); ++i) {
    if (const auto without = without_unit_.find(rows.units[i]); without != without_unit_.end())
      residuals[i] = weights[i] * (rows.outcome[i] - block.row(i).dot(without->second));
  }
  for (const Index j : {0, 1}) influence[j] += rescaling(j) * residuals * solved.col(j).array();
  return influence;
}

Array LocalFit::weighted_residuals(const WeightedRows& rows, Index first, const Matrix& block,
                                   const Array& weights) const {
  return weights * (rows.outcome.segment(first, weights.size()) - times(block, coefficients_).array());
}

// Powers of the offset, the covariates, the covariates times the offset, and the further powers.
Matrix LocalFit::design(const WeightedRows& rows, Index first, Index count) const {
  const Vector offset = offsets(rows, first, count);
  const Index p = rows.covariates.cols();
  Matrix columns(count, powers_ + 2 * p + kFurtherPowers);
  columns.col(0).setOnes();
  for (Index j = 1; j < powers_; ++j) columns.col(j) = columns.col(j - 1).cwiseProduct(offset);
  for (Index j = 0; j < p; ++j) {
    columns.col(powers_ + j) = rows.covariates.col(j).segment(first, count);
    columns.col(powers_ + p + j) = columns.col(powers_ + j).cwiseProduct(offset);
  }
  for (Index j = powers_ + 2 * p, lower = powers_ - 1; j < columns.cols(); lower = j++)
    columns.col(j) = columns.col(lower).cwiseProduct(offset);
  return columns;
}

Array LocalFit::offsets(const WeightedRows& rows, Index first, Index count) const {
  return (rows.dose.segment(first, count) - dose_) / reach_;
}

// The tricube, times the independence weights.
Array LocalFit::kernel(const WeightedRows& rows, Index first, Index count) const {
  return rows.weights.segment(first, count) * (1 - offsets(rows, first, count).abs().cube()).max(0).cube();
}

}  // namespace cldrf::independence
