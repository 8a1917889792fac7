#pragma once

#include "base/selection.hpp"
#include "influence/covariance.hpp"
#include "paper/loop.hpp"

namespace cldrf {

// What a clusterer finds. As it stands, it has all rows in one cluster.
struct Clustering {
  Assignment assignment;
  std::optional<PaperModel> paper;
  std::vector<Tried> selection;
  Run run;
  bool numbered = false;               // if not, the clusters are then numbered by rising mean outcome
  std::optional<Assignment> by_level;  // where a cluster's rows lie on several parallel curves
};

// The curves of another division of the same rows.
struct Division {
  std::vector<Cluster> clusters;
  Covariance covariance;
  CLDRF_FIELDS(clusters, covariance)
};

// All that a fit knows, in standardised units. It holds no row, and its size does not grow with their number.
struct Summary : Clustering {
  Scaling scaling;
  std::vector<Cluster> clusters;
  Covariance covariance;
  std::optional<Division> pooled;  // all rows together, if there are several clusters
  std::optional<Division> levels;  // those of `by_level`
  CLDRF_FIELDS(scaling, assignment, paper, selection, run, clusters, covariance, pooled, levels)
};

}  // namespace cldrf
