#include "curves/support.hpp"

#include <algorithm>
#include <span>
#include "base/lists.hpp"
#include "base/sort.hpp"

namespace cldrf {
namespace {

constexpr double kNear = 0.1;  // a share of the range of the doses
// The rows near a dose are this share of all, or this many.
constexpr double kWindowShare = 0.04, kLeastWindowRows = 40;
constexpr double kStrayShare = 0.02;  // of those, on either side of what they span
constexpr double kLeastCovered = 0.5;
constexpr Index kWindows = 50;

// Rows in rising order of some values, and the share of the weight up to and with each.
struct Ranked {
  Indices order;
  std::vector<double> values, shares;

  Ranked(const Array& unsorted, const Array& weights) : order(order_of(unsorted)) {
    values.reserve(order.size()), shares.reserve(order.size());
    const double total = weights.sum();
    for (double share = 0; const Index row : order)
      values.push_back(unsorted[row]), shares.push_back(share += weights[row] / total);
  }

  Index at_share(double share) const {
    return std::lower_bound(shares.begin(), shares.end() - 1, share) - shares.begin();
  }
  // The places of the values from `low` to `high`.
  std::pair<Index, Index> between(double low, double high) const {
    return {std::ranges::lower_bound(values, low - 1e-9) - values.begin(),
            std::ranges::upper_bound(values, high + 1e-9) - values.begin()};
  }
  double quantile(double share) const { return values[at_share(share)]; }
  double share_between(double low, double high) const {
    const auto [begin, end] = between(low, high);
    return shares[end - 1] - (begin > 0 ? shares[begin - 1] : 0);
  }
};

// Whether enough of all rows have a value among those of some rows.
bool spans_enough(const Array& values, const Array& weights, std::span<const Index> some) {
  std::vector<std::pair<double, double>> sorted;
  double total = 0;
  for (const Index row : some) sorted.emplace_back(values[row], weights[row]), total += weights[row];
  std::ranges::sort(sorted);
  const auto inner = [&](auto row) {
    for (double passed = row->second; passed <= kStrayShare * total; passed += row->second) ++row;
    return row->first;
  };
  const double low = inner(sorted.begin()) - 1e-9, high = inner(sorted.rbegin()) + 1e-9;
  return (values >= low && values <= high).select(weights, 0.0).sum() >= kLeastCovered * weights.sum();
}

}  // namespace

std::vector<std::array<double, 2>> unsupported_doses(const Subsample& rows, const Array& expected, double low,
                                                     double high, bool own_levels) {
  const Array doses = rows.column(kDose), weights = rows.column(kWeight);
  const Ranked by_dose(doses, weights);
  const double window =
      std::min(std::max(kWindowShare, kLeastWindowRows * weights.square().sum() / square(weights.sum())), 1.0);
  const auto is_mass = [&](double dose) { return by_dose.share_between(dose, dose) > window / 2; };
  const auto overlaps = [&](Index step) {
    const double middle = static_cast<double>(step) / kWindows,
                 first = std::clamp(middle - window / 2, 0.0, 1 - window);
    // Many rows that share one dose need no others, and a dose with a level of its own can use no others.
    const double dose = by_dose.quantile(middle);
    const auto [begin, end] = own_levels || is_mass(dose)
                                  ? by_dose.between(dose, dose)
                                  : by_dose.between(by_dose.quantile(first), by_dose.quantile(first + window));
    const std::span<const Index> near(by_dose.order.begin() + begin, by_dose.order.begin() + end);
    for (Index j = 0; j < count_of(rows.scaling.covariates); ++j) {
      if (!spans_enough(rows.column(kCovariates + j), weights, near)) return false;
    }
    return spans_enough(expected, weights, near);
  };
  Index first = 0, last = kWindows;
  while (first <= last && !overlaps(first)) ++first;
  while (last > first && !overlaps(last)) --last;

  std::vector<std::array<double, 2>> stretches;
  const double range = high - low, near = kNear * range;
  if (first > last) return {{low - range - 1, high + range + 1}};
  if (first > 0) stretches.push_back({low - range, by_dose.quantile(static_cast<double>(first) / kWindows)});
  for (Index at = 1; at < doses.size(); ++at) {
    const double below = by_dose.values[at - 1], above = by_dose.values[at];
    if (above - below < near || above <= low || below >= high) continue;
    // A mass at either end has a level of its own, and says nothing of the doses beside it.
    const auto reach = [&](double dose, double end) { return dose == end && is_mass(dose) ? 0 : near; };
    const double from = below + reach(below, by_dose.values.front()), to = above - reach(above, by_dose.values.back());
    if (from < to) stretches.push_back({from, to});
  }
  if (last < kWindows) stretches.push_back({by_dose.quantile(static_cast<double>(last) / kWindows), high + range});
  return stretches;
}

}  // namespace cldrf
