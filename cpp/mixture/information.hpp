#pragma once

#include "mixture/model.hpp"

namespace cldrf {

// The observed information of `weight` rows like the sample's, with the gate's ridge.
Matrix information_of(const Subsample& sample, const Mixture& mixture, double weight);

}  // namespace cldrf
