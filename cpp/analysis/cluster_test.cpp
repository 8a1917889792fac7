#include "analysis/cluster_test.hpp"

#include "mixture/correlated.hpp"
#include "panel/search.hpp"
#include "search/reading.hpp"
#include "search/simulate.hpp"

namespace cldrf {
namespace {

// Without clusters the statistic falls as rows are added, so draws with fewer rows err on the safe side.
constexpr Index kNullRows = 2000;

// `draw` gives the statistic of data that are simulated with one cluster.
ClusterTest simulated_test(double statistic, Index draws, std::uint64_t seed, Runtime& runtime,
                           const std::function<std::optional<double>(Random)>& draw) {
  std::atomic<Index> as_strong = 0;
  runtime.announce("Simulating one cluster");
  runtime.parallel_for(draws, [&](Index i) { as_strong += draw(Random(seed, i + 1)) >= statistic; });
  return {statistic, (as_strong + 1.0) / (draws + 1), draws};
}

ClusterTest test_unit_clusters(const Subsample& sample, Index draws, std::uint64_t seed) {
  panel::Pilot pilot = panel::pilot_of(sample);
  count_effectively(pilot);
  const auto preference = [&](const panel::Pilot& units) {
    return preference_for_several(search_units(units, 1, sample.runtime));
  };
  const std::optional<double> statistic = preference(pilot);
  if (!statistic) return {};
  return simulated_test(*statistic, draws, seed, sample.runtime,
                        [&](Random random) { return preference(simulated(pilot, random)); });
}

}  // namespace

ClusterTest test_clusters(Source& source, const Scaling& scaling, Index draws, std::uint64_t seed, Runtime& runtime) {
  const Subsample sample{draw_subsample(source, seed), scaling, runtime};
  if (sample.table.id(kPanelUnit)) return test_unit_clusters(sample, draws, seed);
  const Recording recording = recording_of(sample);
  if (without_point_masses(sample, recording).count() < 2 * least_component_rows(scaling)) return {};
  const Vocabulary vocabulary = vocabulary_of(sample);
  const Reading reading = best_reading(sample, recording, {});
  const auto search = [&](const Subsample& rows) {
    return search_mixtures(rows, reading.recording, candidates_of(rows, vocabulary), 1);
  };
  const Findings& found = reading.findings;
  const std::optional<double> statistic = preference_for_several(found);
  if (!statistic) return {};

  // Where BIC prefers several clusters, a cluster of merged components may hold the very modes in question.
  const Mixture& null = std::ranges::find_if(found, [&](const Found& one) {
                          return (*statistic > 0 ? one.tried.components : one.tried.clusters) == 1;
                        })->fit.mixture;
  // The simulated rows are independent, so they are only as many as these count for.
  const double counted = reading.free.count() * discounted(reading.free).weight() / reading.free.weight();
  const Subsample few = spaced_rows(reading.free, std::min<Index>(kNullRows, std::lround(counted)));
  return simulated_test(*statistic, draws, seed, runtime,
                        [&](Random random) { return preference_for_several(search(simulated(few, null, random))); });
}

}  // namespace cldrf
