// The mixture of an earlier fit of the same rows, whose uncertainty the intervals then carry.
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

Clustering earlier_clusters(const Study&, const Options& options) {
  const Summary& earlier = options.earlier.value();
  return {.assignment = earlier.assignment, .selection = earlier.selection, .numbered = true};
}

const Registered<Clusterer> kEarlierClusterer("earlier", earlier_clusters);

}  // namespace
}  // namespace cldrf
