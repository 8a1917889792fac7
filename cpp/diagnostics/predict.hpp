#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// Fills `memberships`, cluster by cluster, without a look at the outcome. A dose may be NaN.
void prior_memberships(const Summary& summary, const Table& table, Runtime& runtime, double* memberships);

// Fills `outcomes` with each cluster's outcome model at the row's dose, averaged by the table's memberships.
void expected_outcomes(const Summary& summary, const Table& table, Runtime& runtime, double* outcomes);

}  // namespace cldrf
