#pragma once

#include "base/types.hpp"

namespace cldrf {

// Doses × nodes: the weights by which a natural cubic spline interpolates values at two or more rising nodes. Beyond
// the nodes it is straight.
Matrix interpolation(const Vector& nodes, const Vector& doses);

}  // namespace cldrf
