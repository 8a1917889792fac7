#include "algebra/strip.hpp"

#include <array>
#include <utility>

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

// A tile's sums stay in registers: 32 of them with AVX-512 or NEON, else 16. One on the diagonal has half as many sums.
constexpr int kTile = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS == 32 ? 5 : 3, kDiagonalTile = kTile + 1;

template <int Height, int Width, bool Diagonal>
[[gnu::flatten]] void add_tile(const Strip* const* a, const Strip* const* b, const Strip& weight, Index rows,
                               double* out, Index stride) {
  Lanes sums[Height * Width] = {};
  for (Index at = 0; at * kLanes < rows; ++at) {
#pragma GCC unroll 6
    for (int j = 0; j < Width; ++j) {
      const Lanes weighted = lanes_of(*b[j])[at] * lanes_of(weight)[at];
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

// Adds the tiles of `width` columns of b, from row `i` of `out` down.
void add_panel(ColumnSpan a, Index i, const Strip* const* b, Index width, const Strip& weight, Index rows, double* out,
               Index stride) {
  for (Index height; i < count_of(a); i += height) {
    height = next_size(count_of(a) - i);
    kFullTiles[(width - 1) * kTile + height - 1](&a[i], b, weight, rows, out + i, stride);
  }
}

// Beside many other columns, a band of them is worth laying out row by row. It then stays in the first-level cache
// while the others pass, and its sums need no adding across lanes.
class Band {
 public:
  static constexpr int kRegisters = kLanes > 4 ? 2 : 3, kColumns = kRegisters * kLanes;
  static constexpr int kAtOnce = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS / 4;  // of the others
  static constexpr Index kLeastOthers = 12;

  [[gnu::flatten]] Band(const Strip* const* columns, const Strip& weight, Index rows)
      : rows_((rows + kLanes - 1) / kLanes * kLanes) {
    for (int r = 0; r < kRegisters; ++r, columns += kLanes) {
      for (Index at = 0; at * kLanes < rows; ++at) {
        Lanes square[kLanes];
        abreast<kLanes>([&](int j) { square[j] = lanes_of(*columns[j])[at] * lanes_of(weight)[at]; });
        transpose(square);
        abreast<kLanes>([&](int i) { values_[at * kLanes + i][r] = square[i]; });
      }
    }
  }

  // Adds the band's products with each of `others` to a column of `out`.
  [[gnu::flatten]] void add_products(ColumnSpan others, double* out, Index stride) const {
    for (Index first = 0; first < count_of(others); first += kAtOnce) {
      const Index width = std::min<Index>(count_of(others) - first, kAtOnce);
      const double* other[kAtOnce];
      abreast<kAtOnce>([&](int j) { other[j] = others[first + (j < width ? j : 0)]->data(); });
      Lanes sums[kAtOnce][kRegisters] = {};
#pragma GCC unroll 2
      for (Index row = 0; row < rows_; ++row) {
        abreast<kAtOnce>(
            [&](int j) { abreast<kRegisters>([&](int r) { sums[j][r] += other[j][row] * values_[row][r]; }); });
      }
      abreast<kAtOnce>([&](int j) {
        if (j < width) abreast<kRegisters>([&](int r) { loose_lanes(out + (first + j) * stride)[r] += sums[j][r]; });
      });
    }
  }

 private:
  Index rows_;
  Lanes values_[kBlockRows][kRegisters];
};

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
  for (Index first; (first = count_of(z) - Band::kColumns) >= Band::kLeastOthers; z = z.first(first)) {
    Band(&z[first], weight, rows).add_products(z.first(first), &gram(first, 0), gram.outerStride());
    add_gram(z.subspan(first), weight, rows, gram.block(first, first, Band::kColumns, Band::kColumns));
  }
  for (Index j = 0, width; j < count_of(z); j += width) {
    width = count_of(z) - j <= kDiagonalTile ? count_of(z) - j : next_size(count_of(z) - j);
    kDiagonalTiles[width - 1](&z[j], &z[j], weight, rows, &gram(j, j), gram.outerStride());
    add_panel(z, j + width, &z[j], width, weight, rows, &gram(0, j), gram.outerStride());
  }
}

void add_cross(ColumnSpan a, ColumnSpan b, const Strip& weight, Index rows, Eigen::Ref<Matrix> cross) {
  for (Index first; count_of(b) >= Band::kLeastOthers && (first = count_of(a) - Band::kColumns) >= 0;
       a = a.first(first))
    Band(&a[first], weight, rows).add_products(b, &cross(first, 0), cross.outerStride());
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
