#pragma once

#include "panel/rows.hpp"

namespace cldrf::panel {

// All that the likelihood needs of each unit, in a column: these, the columns' means, and the lower triangle of the
// Gram matrix of the columns and the outcome.
enum Field : Index { kUnitWeight, kRowCount, kFreedom, kStart, kMeans };
Matrix sums_of(const Panel& panel);

// The same for a block of units, each field a strip.
struct UnitBlock {
  Index count = 0;
  Index columns;
  Strips fields;

  explicit UnitBlock(Index columns);

  // Those past `count` have no weight.
  void load(const Matrix& sums, const Index* units, Index count);

  const Strip& mean(Index j) const { return fields[kMeans + j]; }
  const Strip& product(Index i, Index j) const;
};

using UnitBlocks = std::vector<UnitBlock>;
UnitBlocks blocks_of(const Panel& panel);

// What a combination of the columns and the outcome leaves in each unit, once that has its own line.
struct Leftover {
  Strips products;  // with each column
  OwnLine<Strip> own;
  OwnLine<Strip>::Fit line;
  Strip squares;  // the quadratic form in the inverse covariance, at a noise of one

  Leftover(const UnitBlock& block, const Vector& weights, const Vector& variation);
};

// One value for each unit, from one strip for each block.
Array for_each_unit(const UnitBlocks& blocks, const std::function<Strip(const UnitBlock&)>& value);
Array field_of(const UnitBlocks& blocks, Field field);

// Each unit's Leftover::squares.
Array squares_left(const UnitBlocks& blocks, const Vector& weights, const Vector& variation);

}  // namespace cldrf::panel
