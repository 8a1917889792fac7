#include "algebra/strip.hpp"

#include <array>
#include <utility>

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

// A tile's sums stay in registers: 32 of them with AVX-512 or NEON, else 16. One on the diagonal has half as many sums.
constexpr int kTile = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS == 32 ? 5 : 3, kDiagonalTile = kTile + 1;

template <int Height, int Width, bool Diagonal, bool Weighted = true>
[[gnu::flatten]] void add_tile(const Strip* const* a, const Strip* const* b, const Strip& weight, Index rows,
                               double* out, Index stride) {
  Lanes sums[Height * Width] = {};
  for (Index at = 0; at * kLanes < rows; ++at) {
#pragma GCC unroll 6
    for (int j = 0; j < Width; ++j) {
      const Lanes weighted = Weighted ? lanes_of(*b[j])[at] * lanes_of(weight)[at] : lanes_of(*b[j])[at];
#pragma GCC unroll 6
      for (int i = Diagonal ? j : 0; i < Height; ++i)
        sums[j * Height + i] += lanes_of(*(Diagonal ? b : a)[i])[at] * weighted;
    }
  }
#pragma GCC unroll 36
  for (int at = 0; at < Height * Width; ++at) {
    if (!Diagonal || at % Height >= at / Height) out[at / Height * stride + at % Height] += total(sums[at]);
  }
}

constexpr auto kFullTiles = []<int... At>(std::integer_sequence<int, At...>) {
  return std::array{&add_tile<At % kTile + 1, At / kTile + 1, false>...};
}(std::make_integer_sequence<int, kTile * kTile>());

constexpr auto kDiagonalTiles = []<int... At>(std::integer_sequence<int, At...>) {
  return std::array{&add_tile<At + 1, At + 1, true>...};
}(std::make_integer_sequence<int, kDiagonalTile>());

// The size of the next tile, when `left` columns are cut into nearly equal ones: a thin tile waits on itself.
Index next_size(Index left) {
  const Index tiles = (left + kTile - 1) / kTile;
  return (left + tiles - 1) / tiles;
}

// Down a tall panel it pays to weight the columns once. Returns the first row of `out` that is left to do.
[[gnu::flatten]] Index add_tall_tiles(ColumnSpan a, Index i, const Strip* const* b, const Strip& weight, Index rows,
                                      double* out, Index stride) {
  Strip weighted[kTile];
  const Strip* columns[kTile];
  for (int j = 0; j < kTile; ++j) {
    columns[j] = &weighted[j];
    for_each_lanes(rows, [&](Index at) { lanes_of(weighted[j])[at] = lanes_of(*b[j])[at] * lanes_of(weight)[at]; });
  }
  for (; i + kTile <= count_of(a); i += kTile)
    add_tile<kTile, kTile, false, false>(&a[i], columns, weight, rows, out + i, stride);
  return i;
}

// Adds the tiles of `width` columns of b, from row `i` of `out` down.
void add_panel(ColumnSpan a, Index i, const Strip* const* b, Index width, const Strip& weight, Index rows, double* out,
               Index stride) {
  if (width == kTile && count_of(a) - i >= 4 * kTile) i = add_tall_tiles(a, i, b, weight, rows, out, stride);
  for (Index height; i < count_of(a); i += height) {
    height = next_size(count_of(a) - i);
    kFullTiles[(width - 1) * kTile + height - 1](&a[i], b, weight, rows, out + i, stride);
  }
}

}  // namespace

const Strip& ones() {
  static const Strip strip = Strip::Ones();
  return strip;
}

Strips zero_strips(Index count) {
  // A vector clears trivial elements by itself, and faster. With Eigen's assertions on, a strip is not one.
  return std::is_trivially_default_constructible_v<Strip> ? Strips(count) : Strips(count, Strip::Zero());
}

Columns columns_of(const Strips& strips) {
  Columns columns(strips.size());
  for (Index j = 0; j < count_of(strips); ++j) columns[j] = &strips[j];
  return columns;
}

[[gnu::flatten]] void combine(const Columns& columns, const double* coefficients, Strip& out) {
  for_each_combination(columns, coefficients, 1,
                       [to = lanes_of(out)](Index, Index i, const Lanes& sum) { to[i] = sum; });
}

void normalise(Strips& shares) {
  Strip total = Strip::Zero();
  for (const Strip& share : shares) total += share;
  for (Strip& share : shares) share /= total;
}

void add_gram(ColumnSpan z, const Strip& weight, Index rows, Eigen::Ref<Matrix> gram) {
  for (Index j = 0, width; j < count_of(z); j += width) {
    width = count_of(z) - j <= kDiagonalTile ? count_of(z) - j : next_size(count_of(z) - j);
    kDiagonalTiles[width - 1](&z[j], &z[j], weight, rows, &gram(j, j), gram.outerStride());
    add_panel(z, j + width, &z[j], width, weight, rows, &gram(0, j), gram.outerStride());
  }
}

void add_cross(ColumnSpan a, ColumnSpan b, const Strip& weight, Index rows, Eigen::Ref<Matrix> cross) {
  for (Index j = 0, width; j < count_of(b); j += width) {
    width = next_size(count_of(b) - j);
    add_panel(a, 0, &b[j], width, weight, rows, cross.col(j).data(), cross.outerStride());
  }
}

Matrix symmetric(Matrix lower) {
  for (Index j = 1; j < lower.cols(); ++j) {
    for (Index i = 0; i < j; ++i) lower(i, j) = lower(j, i);
  }
  return lower;
}

}  // namespace cldrf
