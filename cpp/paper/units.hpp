// The paper's method when each unit lies whole in one cluster.
#pragma once

#include "rows/labels.hpp"

namespace cldrf {

// Puts each unit in the cluster where its rows' weighted costs add up least. A cost that is NaN is unknown.
class UnitChoices {
 public:
  // Reads the blocks, which must come by unit, and rewinds them. `costs` fills a strip for each cluster.
  UnitChoices(Blocks& blocks, Index clusters, const std::function<void(Strips&)>& costs);

  // Fills kLabel. It must see each block in turn.
  void label(Block& block);

 private:
  Labels labels_;
  Index done_ = 0;
};

// A first partition of the sample's units: by their mean outcomes, by their slopes, and from then on at random.
Labels unit_partition(const Subsample& sample, Index clusters, Index start, Random& random);

}  // namespace cldrf
