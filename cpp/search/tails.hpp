#pragma once

#include "search/search.hpp"

namespace cldrf {

// Where clusters overlap, BIC may let one wide component serve the tails of two. Its curve is then neither's, and its
// rows would bend the cluster that has it. This gives each of the two a component of its own, if that fits better.
Found with_own_tails(const Subsample& sample, Found found, const Limits& limits);

}  // namespace cldrf
