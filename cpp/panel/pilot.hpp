#pragma once

#include "panel/ascent.hpp"
#include "rows/subsample.hpp"

namespace cldrf::panel {

// A sample's units as a search sees them, with their fit as one component.
struct Pilot {
  Panel panel;  // less the crossed effects
  UnitBlocks blocks;
  UnitFit single;
  bool bent;  // whether that has terms in the dose that it chose itself
};

// Chooses the outcome's scale, and by BIC the surface that all components share. It may bend in the dose and the
// covariates, and they may modify the slope. So neither a curve nor a known modifier passes for clusters.
Pilot pilot_of(const Subsample& sample);

// Scales the units' weights to their effective number, so that a search counts uneven or correlated ones as fewer.
void count_effectively(Pilot& pilot);

}  // namespace cldrf::panel
