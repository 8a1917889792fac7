#pragma once

#include "panel/likelihood.hpp"

namespace cldrf::panel {

// Gives each row of a block its unit's posterior. The sums of all the table's units are found once, and kept with it.
class Placing {
 public:
  Placing(const UnitMixture& mixture, const Block& block);

  const Strips& update();

  // As Likelihood::scores(), for each row.
  void scores(const Strips& shares, Strips& out) const { likelihood_.scores(shares, out); }

  // The share of its unit's score that falls to each row.
  Strip weight() const { return block_[kWeight] / units_.fields[kRowCount].max(1.0); }

 private:
  struct Sums;

  const Block& block_;
  std::shared_ptr<const Sums> sums_;
  UnitBlock units_;
  Likelihood likelihood_;
};

}  // namespace cldrf::panel
