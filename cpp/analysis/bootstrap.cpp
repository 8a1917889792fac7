#include "analysis/bootstrap.hpp"

#include <map>
#include <mutex>

#include "analysis/analyse.hpp"
#include "analysis/place.hpp"
#include "base/random.hpp"
#include "rows/meat.hpp"

namespace cldrf {
namespace {

using RowLabels = std::vector<std::int64_t>;

RowLabels labels_of(const Summary& summary, const Table& table, Runtime& runtime) {
  RowLabels labels(table.rows);
  place_rows(summary, table, runtime, {labels.data()});
  return labels;
}

// Each copy of a unit gets panel units and nested levels of its own. `copy_of` gives each row's.
void renumber(Table& table, const Indices& copy_of) {
  for (const Index which : {kPanelUnit, kNestedEffect}) {
    if (!table.id(which)) continue;
    std::map<std::pair<Index, Index>, Index> numbers;
    std::int32_t* codes = table.allocate<std::int32_t>();
    for (Index row = 0; row < table.rows; ++row)
      codes[row] = numbers.try_emplace({table.id(which)[row], copy_of[row]}, count_of(numbers)).first->second;
    table.ids[which] = codes;
  }
}

Table resample(const Table& table, const std::vector<Indices>& units, Random random) {
  Indices copies(units.empty() ? table.rows : count_of(units)), rows, copy_of;
  for (Index i = 0; i < count_of(copies); ++i) ++copies[random.below(count_of(copies))];
  for (Index unit = 0; unit < count_of(copies); ++unit) {
    for (Index copy = 0; copy < copies[unit]; ++copy) {
      if (units.empty()) {
        rows.push_back(unit);
      } else {
        rows.insert(rows.end(), units[unit].begin(), units[unit].end());
      }
      copy_of.resize(rows.size(), copy);
    }
  }
  Table drawn = gather(table, rows);
  if (table.id(kPanelUnit)) renumber(drawn, copy_of);
  return drawn;
}

// Each stratum's units, each as its rows. Without units a row is one.
using Strata = std::vector<std::vector<Indices>>;

Strata strata_of(const Table& table) {
  std::vector<Indices> units = table.units ? rows_by_unit(table) : std::vector<Indices>{};
  for (Index row = 0; !table.units && row < table.rows; ++row) units.push_back({row});
  Strata strata;
  for (Indices& rows : units) {
    const Index stratum = table.id(kStratum)[rows[0]];
    if (stratum >= count_of(strata)) strata.resize(stratum + 1);
    strata[stratum].push_back(std::move(rows));
  }
  return strata;
}

// Rao and Wu's (1988): one unit fewer than a stratum has, with weights to make up for it. A stratum's only unit counts
// twice or not at all, which gives the variance that the sandwich gives it.
Table resample_strata(const Table& table, const Strata& strata, Random random) {
  Indices rows, copy_of;
  std::vector<double> factors;
  for (const std::vector<Indices>& units : strata) {
    const Index count = count_of(units), draws = count == 1 ? random.below(2) : count - 1;
    for (Index draw = 0; draw < draws; ++draw) {
      const Indices& drawn = units[random.below(count)];
      rows.insert(rows.end(), drawn.begin(), drawn.end());
      copy_of.resize(rows.size(), draw);
    }
    factors.resize(rows.size(), count == 1 ? 2 : few_units_factor(static_cast<double>(count)));
  }
  Table drawn = gather(table, rows);
  if (table.id(kPanelUnit)) renumber(drawn, copy_of);
  double* const weights = drawn.allocate<double>();
  for (Index row = 0; row < drawn.rows; ++row) weights[row] = factors[row] * (drawn.weights ? drawn.weights[row] : 1);
  drawn.weights = weights;
  return drawn;
}

// The recording is the original's: repeated rows would look like point masses.
std::optional<Summary> refit(const Table& table, const Options& options, const Scaling& scaling,
                             const Recording& recording, Runtime& runtime) {
  if (table.rows == 0) return std::nullopt;
  LocalSource source(table, runtime);
  const Subsample sample{draw_subsample(source, options.seed), scaling, runtime};
  try {
    return estimate({{source, scaling}, sample, recording}, options, false);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Returns each original cluster's match.
Indices match(const RowLabels& original, const RowLabels& drawn, Index clusters, Draw& draw) {
  Eigen::ArrayXXd shared = Eigen::ArrayXXd::Zero(draw.clusters, clusters);
  for (Index row = 0; row < count_of(original); ++row) ++shared(drawn[row], original[row]);
  const Array drawn_sizes = shared.rowwise().sum();
  Indices matches(clusters);
  draw.overlap.resize(clusters);
  for (Index c = 0; c < clusters; ++c) {
    const Array either = (drawn_sizes + shared.col(c).sum() - shared.col(c)).max(1.0);
    draw.overlap[c] = (shared.col(c) / either).maxCoeff(&matches[c]);
  }
  return matches;
}

}  // namespace

Resamples bootstrap(const Table& table, const Options& options, const Summary& summary, const Array& doses, Index draws,
                    std::uint64_t seed, Runtime& runtime) {
  const Index clusters = count_of(summary.clusters);
  const RowLabels original = labels_of(summary, table, runtime);
  const auto units = table.units ? rows_by_unit(table) : std::vector<Indices>{};
  const Strata strata = table.id(kStratum) ? strata_of(table) : Strata{};
  LocalSource source(table, runtime);
  const Recording recording = recording_of({draw_subsample(source, options.seed), summary.scaling, runtime});
  Table stateless = table;
  stateless.state = nullptr;

  Resamples resamples{std::vector<Draw>(draws), Vector::Zero(table.rows)};
  std::mutex mutex;
  runtime.announce("Resampling");
  runtime.parallel_for(draws, [&](Index i) {
    const Table resampled =
        strata.empty() ? resample(table, units, Random(seed, i)) : resample_strata(table, strata, Random(seed, i));
    const auto again = refit(resampled, options, summary.scaling, recording, runtime);
    if (!again) return;
    const RowLabels labels = labels_of(*again, stateless, runtime);
    Draw draw{.clusters = count_of(again->clusters), .curves = Matrix(doses.size(), clusters)};
    const Indices matches = match(original, labels, clusters, draw);
    for (Index c = 0; c < clusters; ++c) draw.curves.col(c) = again->clusters[matches[c]].curve.at(doses);
    if (!draw.curves.allFinite()) return;
    resamples.draws[i] = std::move(draw);
    const std::lock_guard lock(mutex);
    for (Index row = 0; row < table.rows; ++row) resamples.agreements[row] += labels[row] == matches[original[row]];
  });
  return resamples;
}

}  // namespace cldrf
