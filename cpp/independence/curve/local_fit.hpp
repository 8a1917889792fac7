#pragma once

#include "independence/rows.hpp"

namespace cldrf::independence {

// Sorted rows with standardised covariates, their outcomes and their independence weights.
struct WeightedRows : SortedRows {
  Array outcome, weights;
  Eigen::ArrayXi units;  // empty if the rows are independent

  // The rows at these places, no longer sorted.
  WeightedRows subset(const Indices& places) const;
};

// The regression around one dose. Pairs hold the level, then the slope.
class LocalFit {
 public:
  LocalFit() = default;
  LocalFit(const WeightedRows& rows, double dose, double reach, int degree);

  // Each row's part in the error of `adjusted`: its noise, and its share in the mean of the covariates.
  Eigen::MatrixX2d influence(const WeightedRows& rows) const;

  Eigen::Vector2d plain;     // from the powers of the dose alone
  Eigen::Vector2d adjusted;  // with the covariates beside them, at the covariates' mean
  // What two more powers of the dose would take from `adjusted`, which estimates the bias of smoothing.
  Eigen::Vector2d smoothing, smoothing_variance;

 private:
  void for_each_block(const WeightedRows& rows, const auto& visit) const;
  Eigen::Vector2d variance_of(const WeightedRows& rows, const Eigen::MatrixX2d& levers) const;
  Matrix design(const WeightedRows& rows, Index first, Index count) const;
  Array kernel(const WeightedRows& rows, Index first, Index count) const;
  Array offsets(const WeightedRows& rows, Index first, Index count) const {
    return (rows.dose.segment(first, count) - dose_) / reach_;
  }
  bool reaches(double least, double most) const { return least < dose_ + reach_ && most > dose_ - reach_; }
  Eigen::DiagonalMatrix<double, 2> units() const { return {1, 1 / reach_}; }

  double dose_, reach_, total_mass_;
  Index powers_;
  Matrix inverse_;  // of the Gram matrix of `adjusted`, whose columns come first
  Vector coefficients_;
};

}  // namespace cldrf::independence
