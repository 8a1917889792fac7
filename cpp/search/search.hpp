#pragma once

#include "base/selection.hpp"
#include "search/screen.hpp"

namespace cldrf {

// What the groups of a finding are, from the most that the data can show to the least.
enum class Grouping {
  kClusters,  // all three rules hold
  kLevels,    // stable modes, of which some share a shape
  kModes,
  kComponents
};

struct Found {
  Fitted fit;
  Indices cluster_of;  // each component's
  Tried tried;
  Grouping grouping = Grouping::kClusters;
  Index shapes = 1;  // the number of clusters that its fit has by the rules
};

// Each fit in all three groupings, by rising criterion.
using Findings = std::vector<Found>;

// Adds components as far as BIC leads, and at least as far as `reach`. It draws no random number.
// `sample` holds no row at a point mass.
Findings search_mixtures(const Subsample& sample, const Recording& recording, const Candidates& candidates,
                         Index reach);

// The best with one of the `allowed` numbers of clusters, or with any number if none is listed.
const Found& choose_mixture(const Findings& found, const Indices& allowed);

// The modes that the first rule merged into the `chosen` clusters, or null if these have one mode each.
const Found* levels_of(const Findings& found, const Found& chosen);

// The best for each allowed number, in rising order.
std::vector<Tried> selection_of(const Findings& found, const Indices& allowed);

// By how much the best with several clusters beats the best with one. They are chosen if it is positive.
std::optional<double> preference_for_several(const Findings& found);

}  // namespace cldrf
