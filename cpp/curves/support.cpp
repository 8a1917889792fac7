#include "curves/support.hpp"

#include <algorithm>
#include "base/lists.hpp"

namespace cldrf {
namespace {

constexpr double kNear = 0.05;  // a share of the range of the doses
// The rows near a dose are this share of all, or this many.
constexpr double kWindowShare = 0.04, kLeastWindowRows = 40;
constexpr double kStrayShare = 0.02;  // of those, on either side of their expected doses
constexpr double kLeastCovered = 0.5;
constexpr Index kWindows = 50;

// Rows in rising order of some values, and the share of the weight up to and with each.
struct Ranked {
  Indices order;
  std::vector<double> values, shares;

  Ranked(const Array& unsorted, const Array& weights) : order(up_to(unsorted.size())) {
    std::ranges::stable_sort(order, {}, [&](Index row) { return unsorted[row]; });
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

}  // namespace

std::vector<std::array<double, 2>> unsupported_doses(const Array& doses, const Array& expected, const Array& weights,
                                                     double low, double high) {
  const Ranked by_dose(doses, weights), by_expected(expected, weights);
  const double window =
      std::min(std::max(kWindowShare, kLeastWindowRows * weights.square().sum() / square(weights.sum())), 1.0);
  const auto is_mass = [&](double dose) { return by_dose.share_between(dose, dose) > window / 2; };
  const auto overlaps = [&](Index step) {
    const double middle = static_cast<double>(step) / kWindows,
                 first = std::clamp(middle - window / 2, 0.0, 1 - window);
    // Rows that share one dose need no others.
    const double dose = by_dose.quantile(middle);
    const auto [begin, end] = is_mass(dose)
                                  ? by_dose.between(dose, dose)
                                  : by_dose.between(by_dose.quantile(first), by_dose.quantile(first + window));
    std::vector<std::pair<double, double>> near;
    double total = 0;
    for (Index at = begin; at < end; ++at)
      near.emplace_back(expected[by_dose.order[at]], weights[by_dose.order[at]]), total += near.back().second;
    std::ranges::sort(near);
    const auto inner = [&](auto row) {
      for (double passed = row->second; passed <= kStrayShare * total; passed += row->second) ++row;
      return row->first;
    };
    return by_expected.share_between(inner(near.begin()), inner(near.rbegin())) >= kLeastCovered;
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
    // A mass may have a level of its own, and then says nothing of the doses beside it.
    if (above - below > 2 * near && above > low && below < high)
      stretches.push_back({below + near * !is_mass(below), above - near * !is_mass(above)});
  }
  if (last < kWindows) stretches.push_back({by_dose.quantile(static_cast<double>(last) / kWindows), high + range});
  return stretches;
}

}  // namespace cldrf
