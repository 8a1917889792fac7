#pragma once

#include <optional>

#include "rows/source.hpp"

namespace cldrf {

// Searches run on this many rows at most.
inline constexpr Index kSubsampleRows = 20000;

// The positions of the rows that a subsample is taken from: all of a small table, or else one at random from each of
// equal stretches, and a run of rows if they are `in_units`. They do not depend on how the rows are partitioned. Among
// millions of rows they are more than a subsample, and serve as a pilot of the fit to all.
Indices subsample_positions(Index rows, bool in_units, std::uint64_t seed);
Table draw_rows(Source& source, std::uint64_t seed);

// Sorted by their values, and thinned evenly to kSubsampleRows. So for a small table neither the seed nor the order of
// the rows matters.
Table subsample_of(const Table& drawn);
inline Table draw_subsample(Source& source, std::uint64_t seed) { return subsample_of(draw_rows(source, seed)); }

// With a seed, the subsample that it draws.
Rows all_or_drawn(Source& source, const Scaling& scaling, std::optional<std::uint64_t> seed, Runtime& runtime);

// Some of the rows, held in memory, on which models are chosen.
struct Subsample {
  Table table;
  const Scaling& scaling;
  Runtime& runtime;

  Index count() const { return table.rows; }
  Blocks blocks() const { return {table, scaling, runtime, 0, table.rows}; }
  Rows rows() const { return rows_of(table, scaling, runtime); }
  Sums sum(const Pass& pass) const { return rows().sum(pass); }
  double weight() const;

  // One slot's standardised values.
  Array column(Index slot) const;
};

// At most `most` rows, evenly spaced.
Subsample spaced_rows(const Subsample& sample, Index most);

}  // namespace cldrf
