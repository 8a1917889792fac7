#pragma once

#include <map>

#include "pipeline/study.hpp"

namespace cldrf {

// Says how the rows are shared among clusters.
using Clusterer = Clustering (*)(const Study&, const Options&);

// The clusters as a curve estimator gets them: numbered, and with the sums of a first pass over each.
struct Clusters {
  Assignment assignment;
  std::vector<ClusterMoments> moments;
  std::vector<std::string> names;  // for messages
};

// Gives each cluster's curve, and what the sandwich needs to find its error.
using CurveEstimator = std::vector<Estimate> (*)(const Study&, const Options&, const Clusters&);

// A stage's file defines one of these, and Options can then name it.
template <class Stage>
struct Registered {
  Registered(const std::string& name, Stage stage) { all()[name] = stage; }

  static std::map<std::string, Stage>& all() {
    static auto& stages = *new std::map<std::string, Stage>;  // A daemon thread may outlive static objects.
    return stages;
  }
};

}  // namespace cldrf
