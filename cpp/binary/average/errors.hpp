#pragma once

#include "binary/average/formula.hpp"

namespace cldrf::binary {

// The stacked sandwich of the logit, the outcome models and the formula. For the plain regressions it is HC2, or with
// units CR2.
Sandwich errors_of(const Rows& rows, const Models& models, const Totals& totals, bool with_units);

}  // namespace cldrf::binary
