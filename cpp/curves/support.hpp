#pragma once

#include <array>
#include "rows/subsample.hpp"

namespace cldrf {

// The stretches of the dose, without their ends, that rows like these were not seen near: gaps between the doses, and
// doses whose rows span under half of all rows, in their expected dose or in any one covariate. Only those between
// `low` and `high` are sought. With `own_levels`, the doses are few and each has its own level.
std::vector<std::array<double, 2>> unsupported_doses(const Subsample& rows, const Array& expected, double low,
                                                     double high, bool own_levels);

}  // namespace cldrf
