// Fixed effects are absorbed by subtracting them from a regression's columns. The nested effect is a mean over rows
// that lie side by side, so a task finds it by reading its rows twice. The crossed effects come with the pass.
#pragma once

#include "base/fields.hpp"
#include "rows/block.hpp"

namespace cldrf {

struct Absorption {
  bool nested = false;  // whether there is such an effect
  Matrix crossed;       // columns × levels
  Vector level_weights;
  // Once the effects are solved: each column's mean, and whether the effects leave anything of it.
  Vector means, varies;
  CLDRF_FIELDS(nested, crossed, level_weights, means, varies)

  bool solved() const { return means.size() > 0; }
};

// Adds the slots of the IDs that Within reads.
Indices with_effect_slots(Indices slots, const Block& block);

// Some columns less their fixed effects. Without columns, it takes them as zeros.
class Within {
 public:
  // What EffectSolver needs from a pass.
  enum Sum {
    kByLevel,       // columns × levels: the weighted sums of what is left
    kLevelWeights,  // 2 × levels: the sums of the weights, and of their squares
    kMoments,       // columns × 3: the sums of the values, of their squares, and of the squares of what is left
    kNestedFreedom,
    kSums
  };

  Within(const Absorption& absorption, Index columns);

  // The first reading, which only a nested effect needs.
  void note(const Columns& columns, const Block& block, const Strip& weight);

  // The second reading is one of these two.
  void add_level_sums(const Columns& columns, const Block& block, const Strip& weight, Matrix* sums);
  // Adds the means back, so that a regression keeps an intercept, which is at the average effect.
  const Columns& subtract(const Columns& columns, const Block& block);

  const Columns& columns() const { return columns_; }
  // After subtract(): what the effects add to each row's leverage on the intercept, at a weight of one. `weight` is
  // that of all rows. Crossed effects count as if they were balanced.
  Strip leverage(const Block& block, double weight) const;

 private:
  struct Level {
    double code, weight = 0, squared_weight = 0;
  };

  void load(const Columns& columns, const Block& block, Index first, Index count);
  void subtract_nested(const Block& block, Index first, Index count);

  const Absorption& absorption_;
  Index size_;
  Matrix tile_;  // a few rows, each with its columns side by side, padded to whole registers
  std::vector<Level> levels_;
  std::vector<double> totals_;  // of each level's columns
  Index level_ = 0;             // that the second reading has reached
  Strips within_;
  Columns columns_;
  Strip nested_leverage_ = Strip::Zero();
};

}  // namespace cldrf
