#pragma once

#include "smoothing/basis.hpp"
#include "smoothing/reserve.hpp"

namespace cldrf {

// The kinds of penalised block. Those up to kLastOfTheCurve shape the curve directly.
enum class BlockKind {
  kDoseBend,       // a power of the dose, or its spline on its own scale
  kRankBend,       // its spline on the rank scale
  kAlongExpected,  // bends along the expected dose, and its products with the dose
  kLastOfTheCurve = kAlongExpected,
  kAlongOutcome,  // the same along the expected outcome
  kGps,
  kSharedDoses,
  kSquare,
  kBend,
  kProduct,
  kSurface,
  kModifier,        // the dose times a covariate
  kCurvedModifier,  // the dose's bends times a covariate
  kBentModifier,    // the dose times a covariate's bends
  kCount
};

inline bool shapes_the_curve(Index family) { return family <= static_cast<Index>(BlockKind::kLastOfTheCurve); }

// The kinds as families, before any data.
std::vector<Priors::Family> families_of_kinds();

// A block starts with its smoothest columns. The others come in as its variance calls for them.
void add_block(BlockKind kind, const Product& block, PenalisedModel& fit, bool waiting = false);

}  // namespace cldrf
