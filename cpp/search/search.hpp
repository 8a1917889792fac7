#pragma once

#include "base/selection.hpp"
#include "search/screen.hpp"

namespace cldrf {

struct Found {
  Fitted fit;
  Indices cluster_of;  // each component's
  Tried tried;
  bool straddled = false;
};

struct Findings {
  std::vector<Found> best;  // for each number of clusters, in rising order
  Mixture single;           // the best with one component
};

// Adds components as far as BIC leads, and at least as far as `reach`.
// `sample` holds no row at a point mass.
Findings search_mixtures(const Subsample& sample, const Recording& recording, const Candidates& candidates, Index reach,
                         std::uint64_t seed);

// The best with one of the `allowed` numbers of clusters, or with any number if none is listed.
const Found& choose_mixture(const std::vector<Found>& found, const Indices& allowed);

}  // namespace cldrf
