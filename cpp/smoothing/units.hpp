#pragma once

#include "smoothing/evidence.hpp"

namespace cldrf {

// The Gram matrix as it counts once each unit has a random level. `between` is its part in the units' means. The
// levels' variance and the priors are estimated in turn.
Matrix gram_with_unit_levels(const Matrix& gram, const Matrix& between, double rows, double units,
                             std::optional<double> noise, Priors& priors);

}  // namespace cldrf
