// How much a search may learn from rows that are correlated within units.
#pragma once

#include "rows/subsample.hpp"

namespace cldrf {

// For each residual, one over the design effect 1 + (m - 1) ρ² of its unit's m rows. Clusters show in the residuals'
// second and higher moments, which are correlated as at most the square of their intraclass correlation ρ. So copies
// of a row count as one, and the pupils of a school with a mild shock as many.
Array discounts(const Array& residuals, const Indices& units);

// The sample with its weights so discounted, by the residuals of a linear regression.
Subsample discounted(Subsample sample);

}  // namespace cldrf
