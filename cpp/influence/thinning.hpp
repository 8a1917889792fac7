#pragma once

#include <deque>

#include "curves/cluster.hpp"

namespace cldrf {

// Among millions of rows, the intervals need only some. Every row is looked at, and kept with a chance in proportion
// to its pull on the estimates, so an outlier or a rare category is never missed.
class Thinning {
 public:
  Thinning(const std::vector<Estimate>& estimates, const Standardisation& outcome, Block& block);

  // For how many rows each one stands: zero if it is left out.
  Strip copies(const Strips& memberships);

 private:
  void add_pull(Index cluster, const Strip& membership, Strip& pull);

  const std::vector<Estimate>& estimates_;
  Standardisation outcome_;
  Block& block_;
  std::deque<ModelMatrix> outlines_;
  std::vector<Vector> inverse_squares_;  // of each cluster's columns
};

}  // namespace cldrf
