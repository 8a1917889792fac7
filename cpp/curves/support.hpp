#pragma once

#include <array>
#include "base/types.hpp"

namespace cldrf {

// The stretches of the dose, without their ends, that rows like these were not seen near: gaps between the doses, and
// doses whose rows span under half of all rows' expected doses. Only those between `low` and `high` are sought.
std::vector<std::array<double, 2>> unsupported_doses(const Array& doses, const Array& expected, const Array& weights,
                                                     double low, double high);

}  // namespace cldrf
