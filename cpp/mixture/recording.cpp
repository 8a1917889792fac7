#include "mixture/recording.hpp"

#include "base/lists.hpp"

namespace cldrf {
namespace {

constexpr double kLeastMassShare = 0.004;  // below the least share of a component, so no point mass can become one
constexpr Index kMostPointMasses = 8;

}  // namespace

Recording recording_of(const Subsample& sample) {
  Array outcome = sample.column(kOutcome);
  std::sort(outcome.begin(), outcome.end());
  std::vector<std::pair<Index, double>> tallies, at_mass;  // count and value
  for (const double value : outcome) {
    if (tallies.empty() || value != tallies.back().second) tallies.emplace_back(0, value);
    ++tallies.back().first;
  }
  std::vector<double> gaps;
  for (Index i = 0, last = count_of(tallies) - 1; i <= last; ++i) {
    const Index below = std::max<Index>(i - 1, 0), above = std::min(i + 1, last), count = tallies[i].first;
    const Index neighbours = std::max(i > 0 ? tallies[below].first : 0, i < last ? tallies[above].first : 0);
    if (count >= kLeastMassShare * sample.count() && count > 3 * neighbours + 3) {
      at_mass.push_back(tallies[i]);
    } else if (above > below) {
      gaps.insert(gaps.end(), count, (tallies[above].second - tallies[below].second) / (above - below));
    }
  }
  Recording recording;
  std::sort(at_mass.rbegin(), at_mass.rend());
  for (Index i = 0; i < std::min(count_of(at_mass), kMostPointMasses); ++i)
    recording.point_masses.push_back(at_mass[i].second);
  if (!gaps.empty()) {
    std::nth_element(gaps.begin(), gaps.begin() + gaps.size() / 2, gaps.end());
    recording.step = gaps[gaps.size() / 2];
  }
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
