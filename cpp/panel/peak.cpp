#include "panel/peak.hpp"

#include <numbers>
#include <utility>

#include "algebra/dense.hpp"

namespace cldrf::panel {
namespace {

constexpr double kFewestNodes = 25, kMostNodes = 120;
constexpr double kNodeSpacing = 0.7;  // in typical deviations of the noise
constexpr double kDensityFloor = 1e-3;
constexpr Index kMostPeakSteps = 400;
constexpr double kStepsOfHope = 50;  // at the latest gain

// Pools adjacent violators, so that the first `count` values rise. Returns the sum of v log v of each beginning, so
// pooled.
Array pool_to_rise(Vector& values, Index count) {
  std::vector<std::pair<double, Index>> pools;  // total and length
  const auto merit = [](const auto& pool) { return pool.first * std::log(pool.first / pool.second + 1e-300); };
  Array merits = Array::Zero(count + 1);
  for (Index i = 0; i < count; ++i) {
    std::pair<double, Index> pool(values[i], 1);
    merits[i + 1] = merits[i];
    for (; !pools.empty() && pools.back().first * pool.second > pool.first * pools.back().second; pools.pop_back())
      pool.first += pools.back().first, pool.second += pools.back().second, merits[i + 1] -= merit(pools.back());
    merits[i + 1] += merit(pools.emplace_back(pool));
  }
  double* out = values.data();
  for (const auto& [total, length] : pools) out = std::fill_n(out, length, total / length);
  return merits;
}

// The likeliest shares with one peak, given these observed ones.
Vector with_one_peak(Vector shares) {
  const Index nodes = shares.size();
  Vector rising = shares, falling = shares.reverse();
  Index peak;
  (pool_to_rise(rising, nodes) + pool_to_rise(falling, nodes).reverse()).maxCoeff(&peak);
  falling = shares.reverse();
  pool_to_rise(shares, peak), pool_to_rise(falling, nodes - peak);
  shares.tail(nodes - peak) = falling.head(nodes - peak).reverse();
  return shares;
}

}  // namespace

Array floored_density(const Array& distances, const Array& variances) {
  return (-0.5 * distances.square() / variances).max(-50.0).exp() / (2 * std::numbers::pi * variances).sqrt() +
         kDensityFloor;
}

// By EM, on a grid.
bool one_peak_reaches(double log_likelihood, const Array& positions, const Array& variances, const Array& weights,
                      double low, double high) {
  const double typical = std::sqrt(weights.sum() / (weights / variances.max(1e-12)).sum());
  const Index nodes = std::clamp((high - low) / (kNodeSpacing * typical), kFewestNodes, kMostNodes);
  const double spacing = (high - low) / (nodes - 1);
  const Array blurred = variances.max(square(spacing / 2));
  Matrix densities(positions.size(), nodes);
  for (Index j = 0; j < nodes; ++j) densities.col(j) = floored_density(positions - (low + j * spacing), blurred);
  Vector shares = Vector::Constant(nodes, 1.0 / nodes);
  double before = -INFINITY;
  for (Index step = 0; step < kMostPeakSteps; ++step) {
    const Array fitted = times(densities, shares);
    const double reached = (weights * fitted.log()).sum();
    if (reached >= log_likelihood) return true;
    if (reached + kStepsOfHope * (reached - std::exchange(before, reached)) < log_likelihood) break;
    shares = with_one_peak(shares.cwiseProduct(transposed_times(densities, weights / fitted)) / weights.sum());
  }
  return false;
}

}  // namespace cldrf::panel
