#pragma once

#include "algebra/lanes.hpp"
#include "rows/block.hpp"

namespace cldrf {

// Up to this many rows, no sum is thinned.
inline constexpr Index kUnthinnedRows = 40000;

// In each row, the combination of the columns by `coefficients`, and that of their squares by `weights`.
[[gnu::flatten]] inline void combine_with_squares(const Columns& columns, const Vector& coefficients,
                                                  const Vector& weights, Strip& sum, Strip& sum_of_squares) {
  for (Index first = 0; first * kLanes < kBlockRows; first += kAbreast) {
    Lanes sums[kAbreast] = {}, squares[kAbreast] = {};
    for (Index j = 0; j < count_of(columns); ++j) {
      abreast([&, values = lanes_of(*columns[j]) + first](int i) {
        sums[i] += coefficients[j] * values[i];
        squares[i] += weights[j] * values[i] * values[i];
      });
    }
    abreast([&](int i) { lanes_of(sum)[first + i] = sums[i], lanes_of(sum_of_squares)[first + i] = squares[i]; });
  }
}

inline Strip positions_in(const Block& block) {
  static const Strip steps = Strip::LinSpaced(0, kBlockRows - 1);
  return steps + static_cast<double>(block.first);
}

// Draws each row with its chance, evenly and by its position alone. Returns for how many rows it stands, or zero.
inline Strip copies_drawn(const Strip& positions, const Strip& chance) {
  constexpr double kGoldenStep = 0.6180339887498949;
  const Strip turns = kGoldenStep * positions;
  return (turns - turns.floor() < chance).select(chance.min(1.0).max(1e-100).inverse(), 0.0);
}

}  // namespace cldrf
