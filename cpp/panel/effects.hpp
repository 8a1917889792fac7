// The crossed fixed effects, such as the years': generalised least squares on what the pilot fit leaves.
#pragma once

#include "panel/rows.hpp"

namespace cldrf::panel {

// Those that fit a prepared column best.
Vector crossed_effects(const Panel& panel, const Precision& precision, const Vector& values);

// Those of a design.
Vector crossed_effects(const Panel& panel, const UnitDesign& design);
Vector crossed_effects(const Rows& rows, const UnitDesign& design);

// The normal equations' matrix times `effects`, or with none their right side and about their diagonal. Each level has
// a column.
struct UnitEffectPass final : Pass {
  UnitDesign design;
  Vector effects;
  CLDRF_FIELDS(design, effects)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return true; }
};

}  // namespace cldrf::panel
