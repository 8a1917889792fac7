#pragma once

#include "base/random.hpp"
#include "mixture/model.hpp"

namespace cldrf {

// The sample with outcomes drawn from the mixture, and rounded as its own are.
Subsample simulated(const Subsample& sample, const Mixture& mixture, Random random);

}  // namespace cldrf
