#pragma once

#include "pipeline/study.hpp"

namespace cldrf {

// The regression behind one curve for all rows, with its variances as chosen, so that other software can fit it too.
struct PenalisedRegression {
  std::vector<Matrix> designs;  // rows × terms: as observed, then with every row at each of some doses
  Vector weights;               // of the rows
  Vector ridge;                 // each coefficient's penalty
  Vector shrinkage;             // the expected square of ridge × coefficient, in the outcome's own units
  Indices gps_columns;
  CLDRF_FIELDS(designs, weights, ridge, shrinkage, gps_columns)
};

// For rows without weights or units.
PenalisedRegression penalised_regression(const Table& table, const Options& options, const Vector& doses,
                                         Runtime& runtime);

}  // namespace cldrf
