#pragma once

#include "algebra/stepwise.hpp"
#include "terms/term.hpp"

namespace cldrf {

// Rungs of terms, each refining those below it.
using Ladder = std::vector<Terms>;

Terms terms_of(const std::vector<Ladder>& ladders);

// Natural splines with 2, 5, 11, 23, ... inner knots, as far as `rungs`. They read the slot's `values` from the low
// end, or from the high end if `side` is minus one.
Ladder spline_ladder(Index slot, const Array& values, double side, Index rungs);

// Each ladder as far as one rung above its highest in use, which keeps a pass small. The dose's own start with two.
std::vector<Ladder> within_reach(std::vector<Ladder> ladders, const Terms& used);

// Where a regression has several copies of `all`: the columns of these terms in the copies from `begin` to `end`.
Indices columns_in(const Terms& terms, const Terms& all, Index begin, Index end);

// Adds a ladder's moves in those copies: a rung enters with those below it, or leaves with those above it.
void offer(const Ladder& ladder, const Terms& all, Index begin, Index end, bool enters, std::vector<Move>& moves);

}  // namespace cldrf
