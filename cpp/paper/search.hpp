#pragma once

#include "base/selection.hpp"
#include "paper/loop.hpp"
#include "rows/subsample.hpp"

namespace cldrf {

struct PaperChoice {
  PaperModel start;  // from which the loop reaches the best fit of the sample
  PaperModel best;
  std::vector<Tried> selection;
};

// The least objective over several starts for each number of clusters, and the number at the criterion's elbow: one of
// `allowed`, or if none is listed one from 2 to 7.
PaperChoice search_paper(const Subsample& sample, const Terms& terms, const Indices& allowed, const Limits& limits,
                         std::uint64_t seed, Family family);

}  // namespace cldrf
