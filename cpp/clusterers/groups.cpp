// Known groups: the rows' labels, or their memberships.
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

Clustering known_groups(const Study& study, const Options& options) {
  Clustering clustering{by_labels(count_of(options.groups), kLabel)};
  clustering.numbered = clustering.assignment.known = !study.sample.table.memberships.empty();
  return clustering;
}

const Registered<Clusterer> kGroupsClusterer("groups", known_groups);

}  // namespace
}  // namespace cldrf
