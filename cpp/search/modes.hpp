#pragma once

#include "mixture/model.hpp"

namespace cldrf {

// Components taken together. At each row they have the mean and the noise of the one with the highest prior.
struct Group {
  Indices components;
  Array members, prior, highest_prior, residual, scale;

  void absorb(const Group& other);
};

// The second rule: whether rows with the same dose and covariates fall into two humps.
class Modes {
 public:
  Modes(const Subsample& sample, const Form& form);

  // How far apart two groups' means are where their gates meet, in noise scales.
  double distance(const Group& a, const Group& b) const;

  // The valley between them must be this many standard errors deep.
  bool are_parted(const Group& a, const Group& b, double errors) const;

 private:
  Array furthest_apart(const Group& a, const Group& b) const;

  const Form& form_;
  Array weight_, outcome_, dither_;
};

}  // namespace cldrf
