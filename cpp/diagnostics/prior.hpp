#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// Each row's membership of each cluster when its outcome is unknown. A dose that is NaN is unknown too.
// Without a mixture there is nothing to go by but the clusters' shares.
class Prior {
 public:
  Prior(const Summary& summary, Block& block);

  // Overwrites the block's outcome and dose.
  Strips update();

 private:
  Strips given_dose();
  Strips given_covariates();

  const Summary& summary_;
  Block& block_;
  Design point_mass_terms_;  // of LogOdds::common
  std::optional<Posterior> step_;
  Strips shares_;
};

}  // namespace cldrf
