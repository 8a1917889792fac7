#pragma once

#include "search/placement.hpp"

namespace cldrf {

// The second rule: whether rows with the same dose and covariates fall into two humps.
class Modes {
 public:
  Modes(const Subsample& sample, const Form& form, const Placement& placed);

  // The valley between them must be this many standard errors deep.
  bool are_parted(const Group& a, const Group& b, double errors) const;

 private:
  Array furthest_apart(const Group& a, const Group& b, const Meeting& meeting) const;

  const Form& form_;
  const Placement& placed_;
  Array outcome_, dither_;
};

}  // namespace cldrf
