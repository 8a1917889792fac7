#include "search/reading.hpp"

#include "mixture/correlated.hpp"
#include "mixture/point_masses.hpp"

namespace cldrf {
namespace {

constexpr double kBeside = 0.25;        // deviations of the outcome
constexpr double kRoomForClusters = 3;  // times the fewest rows that they need
constexpr double kLeastBeside = 0.05;   // rows there, for each at the point mass

// A point mass may be a censoring limit if it lies at an end of the outcomes, and the other rows come up to it.
std::optional<CensoringLimit> as_censoring_limit(const Array& outcome, double mass) {
  const double side = (mass == outcome.maxCoeff()) - (mass == outcome.minCoeff());
  const Index at_mass = (outcome == mass).count(), beside = ((outcome - mass).abs() < kBeside).count() - at_mass;
  return side != 0 && beside > kLeastBeside * at_mass ? std::optional(CensoringLimit{mass, side}) : std::nullopt;
}

Reading preferred_reading(const Subsample& sample, const Recording& recording, const Indices& allowed,
                          const Search& search) {
  const Vocabulary vocabulary = vocabulary_of(sample);
  const Index reach = allowed.empty() ? 1 : std::ranges::max(allowed);
  const auto read = [&](const Recording& as) {
    Reading reading{as, without_point_masses(sample, as)};
    reading.candidates = candidates_of(reading.free, vocabulary);
    reading.findings = search ? search(reading) : search_mixtures(reading.free, as, reading.candidates, reach);
    return reading;
  };
  const auto parts_of = [&](const Reading& reading) -> const Found& {
    const Found &chosen = choose_mixture(reading.findings, allowed), *levels = levels_of(reading.findings, chosen);
    return levels ? *levels : chosen;
  };
  Reading uncensored = read(recording);
  const Found& chosen = parts_of(uncensored);
  if (chosen.tried.clusters == 1 || recording.point_masses.empty()) return uncensored;

  const Array outcome = sample.column(kOutcome);
  Recording censored = recording;
  double criterion = chosen.tried.criterion;
  for (Index mass = 0; mass < count_of(recording.point_masses); ++mass) {
    const double value = recording.point_masses[mass];
    const auto limit = as_censoring_limit(outcome, value);
    if (!limit) continue;
    criterion += cost_of_point_mass(sample, chosen.fit.mixture, chosen.cluster_of, mass);
    censored.censoring.push_back(*limit);
    std::erase(censored.point_masses, value);
  }
  if (censored.censoring.empty()) return uncensored;
  Reading with_limits = read(censored);
  const Found& rival = parts_of(with_limits);
  const bool delivers =
      !rival.fit.collapsed() && (rival.grouping != Grouping::kComponents || chosen.grouping == rival.grouping);
  return std::move(delivers && rival.tried.criterion < criterion ? with_limits : uncensored);
}

}  // namespace

Reading best_reading(const Subsample& sample, const Recording& recording, const Indices& allowed,
                     const Search& search) {
  if (!sample.table.units) return preferred_reading(sample, recording, allowed, search);
  // Clusters that were asked for must be delivered, however few rows the units count for.
  const Subsample counted = discounted(sample);
  const Index asked = allowed.empty() ? 1 : std::ranges::min(allowed);
  const bool has_room =
      asked == 1 || counted.weight() > kRoomForClusters * asked * least_component_rows(sample.scaling);
  const Reading reading = preferred_reading(has_room ? counted : sample, recording, allowed, search);
  return {reading.recording, without_point_masses(sample, reading.recording), reading.candidates, reading.findings};
}

}  // namespace cldrf
