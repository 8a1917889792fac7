#pragma once

#include "panel/pilot.hpp"

namespace cldrf::panel {

// The best fit with each number of components in turn. It draws no random number.
class Growth {
 public:
  Growth(const Pilot& pilot, Runtime& runtime);

  UnitFit next();

  // With the further parameters for each component that BIC favours.
  UnitFit refined(UnitFit fit) const;

  double units() const { return units_; }

 private:
  UnitFit converged(UnitMixture start) const;
  UnitFit grown(const UnitMixture& smaller) const;

  const Pilot& pilot_;
  Runtime& runtime_;
  Scorer scorer_;
  double units_;
  UnitFit last_;
  // With one component, bends and modifiers take up clusters whose doses or covariates differ. This fit has none.
  std::optional<UnitFit> straight_;
};

}  // namespace cldrf::panel
