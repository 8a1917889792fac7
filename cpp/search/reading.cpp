#include "search/reading.hpp"

#include "mixture/point_masses.hpp"

namespace cldrf {
namespace {

constexpr double kBeside = 0.25;       // deviations of the outcome
constexpr double kLeastBeside = 0.05;  // rows there, for each at the point mass

// A point mass may be a censoring limit if it lies at an end of the outcomes, and the other rows come up to it.
std::optional<CensoringLimit> as_censoring_limit(const Array& outcome, double mass) {
  const double side = (mass == outcome.maxCoeff()) - (mass == outcome.minCoeff());
  const Index at_mass = (outcome == mass).count(), beside = ((outcome - mass).abs() < kBeside).count() - at_mass;
  return side != 0 && beside > kLeastBeside * at_mass ? std::optional(CensoringLimit{mass, side}) : std::nullopt;
}

}  // namespace

Reading best_reading(const Subsample& sample, const Recording& recording, const Vocabulary& vocabulary,
                     const Indices& allowed, std::uint64_t seed) {
  const auto read = [&](const Recording& as) {
    Reading reading{as, without_point_masses(sample, as)};
    reading.candidates = candidates_of(reading.free, vocabulary);
    reading.findings =
        search_mixtures(reading.free, as, reading.candidates, allowed.empty() ? 1 : std::ranges::max(allowed), seed);
    return reading;
  };
  Reading uncensored = read(recording);
  const Found& chosen = choose_mixture(uncensored.findings.best, allowed);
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
  const Found& rival = choose_mixture(with_limits.findings.best, allowed);
  const bool delivers = !rival.fit.collapsed() && (rival.tried.distinct || !chosen.tried.distinct);
  return delivers && rival.tried.criterion < criterion ? std::move(with_limits) : std::move(uncensored);
}

}  // namespace cldrf
