#include "rows/subsample.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace cldrf {
namespace {

constexpr Index kRunRows = 50;  // that are drawn side by side, so that few units are cut
// A table of up to this many rows is sorted whole and then thinned, so that neither seed nor order matters.
constexpr Index kMostDrawn = 5 * kSubsampleRows;
constexpr Index kWorthAPilot = 20 * kMostDrawn;

Indices evenly_spaced(Index count, Index most) {
  Indices places(std::min(count, most));
  for (Index i = 0; i < count_of(places); ++i) places[i] = (2 * i + 1) * count / (2 * count_of(places));
  return places;
}

}  // namespace

Table subsample_of(const Table& table) {
  // Ties in the outcome fall to keys that the signs, the units and the order of the other columns do not change.
  const Array outcome = values_of(table.outcome, table.rows);
  const Array high_outcome = (outcome > outcome.mean()).cast<double>(), side = high_outcome - high_outcome.mean();
  const auto oriented = [&](const Variable& variable) -> Array {
    const Array values = values_of(variable, table.rows);
    return (values * side).sum() < 0 ? Array(-values) : values;
  };
  const Array dose = oriented(table.dose);
  Array covariates = Array::Zero(table.rows);
  for (const Variable& covariate : table.covariates) {
    const Array values = oriented(covariate);
    const double low = values.minCoeff(), range = values.maxCoeff() - low;
    if (range > 0) covariates += (values - low) / range * (1 + (values - low).mean() / range);
  }
  std::vector<std::tuple<double, double, double, Index>> keys(table.rows);
  for (Index row = 0; row < table.rows; ++row) keys[row] = {outcome[row], dose[row], covariates[row], row};
  std::sort(keys.begin(), keys.end());
  Indices order;
  for (const Index place : evenly_spaced(table.rows, kSubsampleRows)) order.push_back(std::get<Index>(keys[place]));
  return gather(table, order);
}

Indices subsample_positions(Index all, bool in_units, std::uint64_t seed) {
  const Index size =
      std::min(all, !in_units && (all <= kMostDrawn || all >= kWorthAPilot) ? kMostDrawn : kSubsampleRows);
  Random random(seed, 0);
  const Index run = in_units && size < all ? kRunRows : 1, runs = size / run;
  Indices positions;
  for (Index i = 0; i < runs; ++i) {
    const Index begin = i * all / runs, end = (i + 1) * all / runs, first = begin + random.below(end - begin - run + 1);
    for (Index row = first; row < first + run; ++row) positions.push_back(row);
  }
  return positions;
}

Table draw_rows(Source& source, std::uint64_t seed) {
  return source.pick(subsample_positions(source.count(), source.in_units(), seed));
}

double Subsample::weight() const { return column(kWeight).sum(); }

Array Subsample::column(Index slot) const {
  if (slot == kWeight)
    return table.weights ? Array(values_of({table.weights}, count()) * scaling.weight) : Array::Ones(count());
  const auto standard = [&](const Variable& variable, const Standardisation& standardisation) -> Array {
    return standardisation.standardise(values_of(variable, count()));
  };
  if (slot == kOutcome) return standard(table.outcome, scaling.outcome);
  if (slot == kDose) return standard(table.dose, scaling.dose);
  const Covariate& covariate = scaling.covariates[slot - kCovariates];
  return standard(table.covariates[covariate.source], covariate.standardisation);
}

Rows all_or_drawn(Source& source, const Scaling& scaling, std::optional<std::uint64_t> seed, Runtime& runtime) {
  return seed ? rows_of(draw_subsample(source, *seed), scaling, runtime) : Rows{source, scaling};
}

Subsample spaced_rows(const Subsample& sample, Index most) {
  if (sample.count() <= most) return sample;
  return {gather(sample.table, evenly_spaced(sample.count(), most)), sample.scaling, sample.runtime};
}

}  // namespace cldrf
