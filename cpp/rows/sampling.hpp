#pragma once

#include "rows/source.hpp"

namespace cldrf {

// How the rows depend on each other.
struct Sampling {
  bool with_units = false;
  bool two_way = false;
  Vector strata;  // each one's number of units, or without units of rows. Empty if there are no strata.
  CLDRF_FIELDS(with_units, two_way, strata)

  bool stratified() const { return strata.size() > 0; }
};

// Counts what Sampling::strata holds.
struct StratumPass final : Pass {
  bool with_units = false;
  CLDRF_FIELDS(with_units)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return with_units; }
};

// `like` is any table with the same columns as the rows.
Sampling sampling_of(const Rows& rows, const Table& like);

// Sums by key have a column for each code, and grow as codes are met, at times past the highest. Returns `code`'s.
Eigen::Ref<Vector> column_for(double code, Index height, Matrix& sums);

}  // namespace cldrf
