#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// Arrays to fill, one entry for each row. Any may be null.
struct RowResults {
  std::int64_t* labels = nullptr;
  double* memberships = nullptr;  // cluster by cluster
  double* gps = nullptr;          // in the row's own cluster and the user's units
};

// Places rows in a fit's clusters. Under the paper's method, rows without a state go to the cluster that fits best.
void place_rows(const Summary& summary, Table table, Runtime& runtime, const RowResults& results);

}  // namespace cldrf
