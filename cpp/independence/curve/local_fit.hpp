#pragma once

#include <array>
#include <map>

#include "independence/rows.hpp"

namespace cldrf::independence {

// Sorted rows with standardised covariates, their outcomes and their independence weights.
struct WeightedRows : SortedRows {
  Array outcome, weights;
  Eigen::ArrayXi units;  // empty if the rows are independent

  // The rows at these places, no longer sorted.
  WeightedRows subset(const Indices& places) const;
};

// The regression around one dose.
class LocalFit {
 public:
  using Pair = std::array<double, 2>;  // for the level, then the slope

  LocalFit() = default;
  LocalFit(const WeightedRows& rows, double dose, double reach, int degree);

  // Each row's influence on `adjusted`: its noise, and its share in the mean of the covariates.
  std::array<Array, 2> influence(const WeightedRows& rows) const;

  Pair plain;     // from the powers of the dose alone
  Pair adjusted;  // with the covariates beside them, at the covariates' mean
  // What two more powers of the dose would take from `adjusted`, which estimates the bias of smoothing.
  Pair smoothing, smoothing_variance;

 private:
  using Contrasts = std::array<Vector, 2>;

  void for_each_block(const WeightedRows& rows, const auto& visit) const;
  void leave_out_units(const WeightedRows& rows, const Matrix& gram, const Vector& moments);
  Pair variance_of(const WeightedRows& rows, const Contrasts& contrasts) const;
  Array weighted_residuals(const WeightedRows& rows, Index first, const Matrix& block, const Array& weights) const;
  Matrix design(const WeightedRows& rows, Index first, Index count) const;
  Array kernel(const WeightedRows& rows, Index first, Index count) const;
  Array offsets(const WeightedRows& rows, Index first, Index count) const;
  bool reaches(double least, double most) const { return least < dose_ + reach_ && most > dose_ - reach_; }
  double rescaling(Index j) const { return j == 0 ? 1 : 1 / reach_; }  // from the offsets' scale to the dose's

  double dose_, reach_, total_mass_;
  Index powers_;
  // The inverse Gram matrix and the coefficients of `adjusted`, with zeros for the further powers.
  Matrix inverse_;
  Vector coefficients_;
  std::map<int, Vector> without_unit_;  // the coefficients, for each unit that has much leverage
};

}  // namespace cldrf::independence
