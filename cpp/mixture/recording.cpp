#include "mixture/recording.hpp"

#include <ranges>

#include "base/lists.hpp"
#include "base/sort.hpp"
#include "mixture/correlated.hpp"

namespace cldrf {
namespace {

constexpr double kLeastMassShare = 0.004;  // below the least share of a component, so no point mass can become one
constexpr Index kMostPointMasses = 8;
constexpr Index kFewestHeaps = 4;  // more spikes than a floor, a top code and a zero can explain
constexpr double kHeapedShare = 0.25;
constexpr Index kShortScale = 11;  // values, as in a rating from 0 to 10

struct Tally {
  Index count;
  double value;
};

using Tallies = std::vector<Tally>;  // by rising value

// Correlated rows count as fewer, so that the copies of one make no spike.
Tallies tallies_of(const Subsample& sample) {
  const Array values = sample.column(kOutcome), counted = discounted(sample).column(kWeight) / sample.column(kWeight);
  Tallies tallies;
  double count = 0;
  for (const Index row : order_of(values)) {
    if (tallies.empty() || values[row] != tallies.back().value) tallies.push_back({0, values[row]}), count = 0;
    count += sample.table.units ? counted[row] : 1;
    tallies.back().count = std::max<Index>(std::lround(count), 1);
  }
  return tallies;
}

// The values that hold over three times the rows of either neighbour, and the median gap around the other rows.
std::pair<Tallies, double> spikes_and_step(const Tallies& tallies, double least) {
  Tallies spikes;
  std::vector<double> gaps;
  for (Index i = 0, last = count_of(tallies) - 1; i <= last; ++i) {
    const Index below = std::max<Index>(i - 1, 0), above = std::min(i + 1, last), count = tallies[i].count;
    const Index neighbours = std::max(i > 0 ? tallies[below].count : 0, i < last ? tallies[above].count : 0);
    if (count >= least && count > 3 * neighbours + 3) {
      spikes.push_back(tallies[i]);
    } else if (above > below) {
      gaps.insert(gaps.end(), count, (tallies[above].value - tallies[below].value) / (above - below));
    }
  }
  if (gaps.empty()) return {spikes, 0};
  std::nth_element(gaps.begin(), gaps.begin() + gaps.size() / 2, gaps.end());
  return {spikes, gaps[gaps.size() / 2]};
}

Index rows_in(const Tallies& tallies) {
  return std::accumulate(tallies.begin(), tallies.end(), Index{0},
                         [](Index sum, Tally one) { return sum + one.count; });
}

}  // namespace

Recording recording_of(const Subsample& sample) {
  const Tallies tallies = tallies_of(sample);
  const double least = kLeastMassShare * rows_in(tallies);
  auto [spikes, step] = spikes_and_step(tallies, least);
  // A row of spikes is a coarser rounding that some of the answers got. Only what stands out among them is a point
  // mass.
  while (count_of(spikes) >= kFewestHeaps) {
    const auto [higher, gap] = spikes_and_step(spikes, least);
    const double share = static_cast<double>(rows_in(spikes) - rows_in(higher)) / (rows_in(tallies) - rows_in(higher));
    if (share < kHeapedShare) break;
    step = std::max(step, gap * std::sqrt(share));
    spikes = higher;
  }
  Recording recording{.step = step};
  std::ranges::stable_sort(spikes, std::greater(), &Tally::count);
  for (const Tally& spike : spikes | std::views::take(kMostPointMasses)) recording.point_masses.push_back(spike.value);
  if (count_of(tallies) > kShortScale || count_of(tallies) < 3) return recording;
  // Each end of a short scale stands for all that lies beyond the midpoint of its step.
  const auto censor = [&](const Tally& end, const Tally& next, double side) {
    if (place_of(end.value, recording.point_masses) < 0)
      recording.censoring.push_back({(end.value + next.value) / 2, side});
  };
  censor(tallies[0], tallies[1], -1);
  censor(tallies.end()[-1], tallies.end()[-2], 1);
  return recording;
}

Subsample without_point_masses(const Subsample& sample, const Recording& recording) {
  if (recording.point_masses.empty()) return sample;
  const Array outcome = sample.column(kOutcome);
  Indices rows;
  for (Index row = 0; row < outcome.size(); ++row) {
    if (place_of(outcome[row], recording.point_masses) < 0) rows.push_back(row);
  }
  return {gather(sample.table, rows), sample.scaling, sample.runtime};
}

}  // namespace cldrf
