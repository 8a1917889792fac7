#include "paper/search.hpp"

#include "paper/units.hpp"

namespace cldrf {
namespace {

constexpr Index kMostPaperClusters = 7;
constexpr Index kPaperStarts = 12;

struct Attempt {
  PaperModel start;
  PaperFit fit;
};

Labels first_partition(const Subsample& sample, Index clusters, Index start, Random random) {
  if (sample.table.id(kPanelUnit)) return unit_partition(sample, clusters, start, random);
  if (start == 0) return by_rank(sample.column(kOutcome), clusters);
  // Where clusters lie apart in the covariates, those are the better guide.
  const Index covariates = count_of(sample.scaling.covariates);
  if (start <= std::min<Index>(covariates, 2)) return by_rank(sample.column(kCovariates + start - 1), clusters);
  return by_seeds(sample, clusters, start % 2 == 0 ? 3 : 1.5, random);
}

// A start is a model and not a partition, so that it can be run again on the rows in their own order.
Attempt attempt(const Subsample& sample, const Terms& terms, Index clusters, const Labels& labels, const Limits& limits,
                Family family) {
  Table table = labelled(sample.table, labels);
  table.state = table.allocate<std::uint8_t>();
  LocalSource source(table, sample.runtime);
  SeedPass start;
  start.clusters = clusters;
  start.whole_units = table.id(kPanelUnit);
  const PaperFit first = run_paper({source, sample.scaling}, start, terms, {0}, family);
  if (!first.feasible) return {{}, first};
  start.model = first.model;
  return {first.model, run_paper({source, sample.scaling}, start, terms, limits, family)};
}

Attempt best_attempt(const Subsample& sample, const Terms& terms, Index clusters, const Limits& limits,
                     std::uint64_t seed, Family family) {
  std::vector<Attempt> attempts(clusters == 1 ? 1 : kPaperStarts);
  sample.runtime.parallel_for(count_of(attempts), [&](Index i) {
    attempts[i] =
        attempt(sample, terms, clusters,
                first_partition(sample, clusters, i, {seed, static_cast<std::uint64_t>(clusters * kPaperStarts + i)}),
                limits, family);
  });
  return *std::ranges::min_element(
      attempts, {}, [](const Attempt& one) { return std::pair(!one.fit.feasible, one.fit.run.objective); });
}

// The allowed number that lies furthest below the chord from the first number tried to the last.
Index elbow(const std::vector<Tried>& selection, const Indices& allowed) {
  const Tried &first = selection.front(), &last = selection.back();
  const double slope = (last.criterion - first.criterion) / std::max<Index>(last.clusters - first.clusters, 1);
  const auto barred = [&](const Tried& tried) {
    return allowed.empty() ? tried.clusters < 2 : place_of(tried.clusters, allowed) < 0;
  };
  const auto best = std::ranges::min_element(selection, {}, [&](const Tried& tried) {
    return std::pair(barred(tried), tried.criterion - slope * tried.clusters);
  });
  return barred(*best) ? -1 : best - selection.begin();
}

}  // namespace

PaperChoice search_paper(const Subsample& sample, const Terms& terms, const Indices& allowed, const Limits& limits,
                         std::uint64_t seed, Family family) {
  const Index most = allowed.empty() ? kMostPaperClusters : std::ranges::max(allowed);
  const bool given = allowed.size() == 1;
  const double rows = sample.weight();
  std::vector<Attempt> attempts;
  std::vector<Tried> selection;
  for (Index clusters = given ? most : 1; clusters <= (given ? most : std::max(most, kMostPaperClusters)); ++clusters) {
    sample.runtime.announce("Trying " + std::to_string(clusters) + " clusters");
    Attempt best = best_attempt(sample, terms, clusters, limits, seed, family);
    if (!best.fit.feasible) continue;
    const double variance = (best.fit.run.objective / rows + 1e-14) * square(sample.scaling.outcome.scale);
    selection.push_back({clusters, rows * std::log(variance) + std::log(rows) * clusters * count_of(terms), clusters});
    attempts.push_back(std::move(best));
  }
  const Index chosen = selection.empty() ? -1 : elbow(selection, allowed);
  if (chosen < 0) {
    throw InputError("Too few rows for the clusters asked: no start left each of them the " +
                     std::to_string(least_paper_rows(terms, sample.scaling)) +
                     " rows that it needs. Ask for fewer clusters or covariates.");
  }
  return {attempts[chosen].start, attempts[chosen].fit.model, selection};
}

}  // namespace cldrf
