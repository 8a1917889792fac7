#pragma once

#include <deque>
#include "terms/term.hpp"

namespace cldrf {

// Doses that differ by less than this, once standardised, are the same value.
inline constexpr double kSameValue = 1e-9;

// A rising function of a variable: a straight line plus a smooth step around each centre.
struct RankScale {
  double intercept = 0, slope = 1, step = 0;
  Vector centres, widths;
  CLDRF_FIELDS(intercept, slope, step, centres, widths)

  void apply(const Strip& values, Strip& out, Index rows) const;
};

enum class FeatureKind {
  kIndex,        // the variable itself
  kSpline,       // u on the rank scale, then sin(kπu) for k = 1, 2, ..., straight outside 0 ≤ u ≤ 1
  kRamps,        // each rises from 0 to 1 between two neighbouring values
  kJumps,        // the indicators of the values
  kRandomLevels  // the same, where a value's level is noise, and no part of a curve or a prediction
};

// Columns that are derived from one variable, which is a linear combination of terms.
struct Feature {
  FeatureKind kind = FeatureKind::kIndex;
  Terms terms;
  Vector weights;
  Vector values;
  RankScale scale;
  Matrix trends;  // of a spline or ramps: what is taken from each column, on one, and on either the variable or u
  CLDRF_FIELDS(kind, terms, weights, values, scale, trends)

  // Fills as many of its first columns as `out` has.
  void evaluate(const Strip& variable, Index rows, Strips& out) const;
};

// A feature's terms may use the features before it.
using Features = std::vector<Feature>;

// Builds the columns of terms that use features, for one block.
class ModelMatrix {
 public:
  ModelMatrix(const Features& features, const Terms& terms, const Block& block);

  // Brings the columns up to date with the block.
  const Columns& build();
  const Columns& columns() const { return designs_.back().columns(); }

 private:
  const Features& features_;
  const Block& block_;
  std::vector<Strips> derived_;
  std::deque<Design> designs_;  // of each feature that is used, then of the terms
};

// Takes out the features and the columns that the terms do not need, and numbers the rest anew.
void drop_unused(Features& features, Terms& terms);

}  // namespace cldrf
