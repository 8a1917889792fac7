#pragma once

#include "rows/source.hpp"

namespace cldrf::binary {

// Every block's rows, added to sums that start as `zeros`. Each task has its own copy of `add_block`, which may
// therefore hold scratch space.
Sums sum_blocks(const Rows& rows, const Sums& zeros, const std::function<void(const Block&, Sums&)>& add_block);

// Sets one strip for each of some quantities.
using RowValues = std::function<void(const Block&, Strips&)>;

// A column for each quantity, and a row for each of the table's.
Matrix by_row(const Table& table, const Scaling& scaling, Runtime& runtime, Index count, const RowValues& values);

struct Sandwich {
  Matrix covariance;
  // Each estimate's degrees of freedom, as UnitLeverage gives them. Empty if the rows are independent.
  Vector freedom;
};

// The weighted regression whose residuals carry the estimates' noise.
struct Residuals {
  Matrix contrasts;  // of its coefficients: a column for each estimate
  std::function<void(const Block&, Strips& design, Strip& weight, Strip& residual)> of;
};

// Of `count` estimates, from each row's weighted influence on them. With units, `residuals` corrects for their
// leverage.
Sandwich sandwich(const Rows& rows, Index count, const std::optional<Residuals>& residuals, const RowValues& influence);

}  // namespace cldrf::binary
