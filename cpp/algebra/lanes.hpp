#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "algebra/strip.hpp"

namespace cldrf {

// One vector register of rows, for the kernels that must keep their work in registers.
inline constexpr int kLanes = std::max<int>(EIGEN_MAX_STATIC_ALIGN_BYTES / sizeof(double), 1);
using Lanes [[gnu::vector_size(kLanes * sizeof(double)), gnu::may_alias]] = double;

// Registers that are worked on side by side, so that none waits for its own last result.
inline constexpr int kAbreast = 4;

inline Lanes* lanes_of(Strip& strip) { return reinterpret_cast<Lanes*>(strip.data()); }
inline const Lanes* lanes_of(const Strip& strip) { return reinterpret_cast<const Lanes*>(strip.data()); }

// Registers at any address. Eigen would start its own at an aligned one, and rounding would depend on the allocator.
typedef double LooseLanes [[gnu::vector_size(sizeof(Lanes)), gnu::aligned(sizeof(double)), gnu::may_alias]];
inline LooseLanes* loose_lanes(double* values) { return reinterpret_cast<LooseLanes*>(values); }
inline const LooseLanes* loose_lanes(const double* values) { return reinterpret_cast<const LooseLanes*>(values); }

inline Lanes all_lanes(double value) { return value - Lanes{}; }

// What the compiler does not find by itself. `bits_above` has a bit for each lane. `pack` writes the lanes with a bit
// side by side, and fills the rest of a register's width with any of the others.
#if defined(EIGEN_VECTORIZE_AVX512)
inline Lanes larger(const Lanes& a, const Lanes& b) { return _mm512_max_pd(a, b); }
inline Lanes smaller(const Lanes& a, const Lanes& b) { return _mm512_min_pd(a, b); }
inline unsigned bits_above(const Lanes& a, const Lanes& b) { return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ); }
inline void pack(const Lanes& a, unsigned bits, double* to) {
  _mm512_storeu_pd(to, _mm512_mask_compress_pd(a, bits, a));
}
#elif defined(EIGEN_VECTORIZE_AVX2)
inline Lanes larger(const Lanes& a, const Lanes& b) { return _mm256_max_pd(a, b); }
inline Lanes smaller(const Lanes& a, const Lanes& b) { return _mm256_min_pd(a, b); }
inline unsigned bits_above(const Lanes& a, const Lanes& b) {
  return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_GT_OQ));
}
inline void pack(const Lanes& a, unsigned bits, double* to) {
  alignas(32) static constexpr auto kOrders = [] {
    std::array<std::array<int, 8>, 16> orders{};
    for (int set = 0; set < 16; ++set) {
      orders[set] = {0, 1, 2, 3, 4, 5, 6, 7};  // of half lanes, which must stay in pairs
      for (int half = 0, at = 0; half < 8; ++half) {
        if (set >> half / 2 & 1) orders[set][at++] = half;
      }
    }
    return orders;
  }();
  _mm256_storeu_pd(to, (Lanes)_mm256_permutevar8x32_ps((__m256)a, *reinterpret_cast<const __m256i*>(&kOrders[bits])));
}
#else
inline Lanes larger(const Lanes& a, const Lanes& b) { return a > b ? a : b; }
inline Lanes smaller(const Lanes& a, const Lanes& b) { return a < b ? a : b; }
inline unsigned bits_above(const Lanes& a, const Lanes& b) {
#if EIGEN_ARCH_ARM64
  return vaddvq_u64(vcgtq_f64(a, b) & uint64x2_t{1, 2});
#else
  unsigned bits = 0;
  for (int lane = 0; lane < kLanes; ++lane) bits |= unsigned{a[lane] > b[lane]} << lane;
  return bits;
#endif
}
inline void pack(const Lanes& a, unsigned bits, double* to) {
  for (int lane = 0; lane < kLanes; ++lane) *to = a[lane], to += bits >> lane & 1;
}
#endif

inline double total(Lanes lanes) {
  return Eigen::Map<const Eigen::Array<double, kLanes, 1>>(reinterpret_cast<const double*>(&lanes)).sum();
}

// Swaps rows and columns in a square of registers.
[[gnu::flatten]] inline void transpose(Lanes (&square)[kLanes]) {
  using Square = Eigen::Matrix<double, kLanes, kLanes>;
  Eigen::Map<Square, Eigen::AlignedMax>(reinterpret_cast<double*>(square)).transposeInPlace();
}

// The exponential of values from -700 to 700, to about 1e-15 of itself times its argument. Unlike Eigen's, it needs no
// division and can be fused with the work around it.
[[gnu::always_inline]] inline Lanes bounded_exp(const Lanes& x) {
  using Bits [[gnu::vector_size(sizeof(Lanes))]] = std::uint64_t;
  constexpr double kRounder = 0x1.8p52;  // adding it leaves the nearest whole number in the low bits
  // The polynomial that meets 2^r at zero and at Chebyshev nodes between -1/2 and 1/2.
  constexpr double c[] = {1,
                          0.6931471805599464,
                          0.24022650695910186,
                          0.055504108664601044,
                          0.00961812910754204,
                          0.0013333558212920594,
                          0.00015403530564324087,
                          1.5252664252329843e-05,
                          1.3215364560892335e-06,
                          1.0207768355030567e-07,
                          7.088237907737494e-09};
  const Lanes rounded = x * std::numbers::log2e + kRounder;
  const Lanes r = x * std::numbers::log2e - (rounded - kRounder), r2 = r * r;
  const Lanes even = c[0] + r2 * (c[2] + r2 * (c[4] + r2 * (c[6] + r2 * (c[8] + r2 * c[10]))));
  const Lanes odd = c[1] + r2 * (c[3] + r2 * (c[5] + r2 * (c[7] + r2 * c[9])));
  return (Lanes)((Bits)(even + r * odd) + ((Bits)rounded << 52));
}

// Calls visit(0) to visit(Count - 1), unrolled.
template <int Count = kAbreast>
[[gnu::flatten]] inline void abreast(const auto& visit) {
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) visit(i);
}

// Calls visit(i) for each register of the first `rows` rows, and perhaps a few more.
[[gnu::flatten]] inline void for_each_lanes(Index rows, const auto& visit) {
  for (Index first = 0; first * kLanes < rows; first += kAbreast) abreast([&](int i) { visit(first + i); });
}

[[gnu::flatten]] inline void for_each_lanes(const auto& visit) { for_each_lanes(kBlockRows, visit); }

// The sum of value(i) over the same registers.
[[gnu::flatten]] inline double sum_of_lanes(Index rows, const auto& value) {
  Lanes sums[kAbreast] = {};
  for (Index first = 0; first * kLanes < rows; first += kAbreast) abreast([&](int i) { sums[i] += value(first + i); });
  return total(sums[0] + sums[1] + (sums[2] + sums[3]));
}

// Adds coefficients[j] × columns[j] to `sums`, in the registers from `first`.
template <int Count>
[[gnu::flatten]] inline void add_combination(ColumnSpan columns, const double* coefficients, Index first,
                                             Lanes (&sums)[Count]) {
  for (const Strip* column : columns) {
    const double coefficient = *coefficients++;
    const Lanes* values = lanes_of(*column) + first;
    abreast<Count>([&](int i) { sums[i] += coefficient * values[i]; });
  }
}

// Calls visit(k, i, sum) with the sum of coefficients(j, k) × columns[j] in the i-th register of rows, for each k in
// turn.
[[gnu::flatten]] inline void for_each_combination(ColumnSpan columns, const double* coefficients, Index count,
                                                  const auto& visit) {
  constexpr int kRun = 2 * kAbreast;
  for (Index first = 0; first < kBlockRows / kLanes; first += kRun) {
    for (Index k = 0; k < count; ++k) {
      Lanes sums[kRun] = {};
      add_combination(columns, coefficients + k * count_of(columns), first, sums);
      abreast<kRun>([&](int i) { visit(k, first + i, sums[i]); });
    }
  }
}

}  // namespace cldrf
