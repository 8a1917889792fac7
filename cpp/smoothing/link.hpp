#pragma once

#include "algebra/strip.hpp"
#include "rows/scaling.hpp"

namespace cldrf {

// Under the identity a model describes the standardised outcome. Under the others, which are canonical for the
// quasi-Poisson and the quasi-binomial, it describes the outcome in the user's units.
enum class Link { kIdentity, kLog, kLogit };

// The block's outcome, in the units of a model with this link.
Strip response_of(Link link, const Standardisation& outcome, const Strip& standardised);

// The mean for each linear predictor, and its derivative, which is also the variance function.
void inverse_link(Link link, const Strip& predictor, Strip& mean, Strip& slope);

// The linear predictor for a mean, which is first moved inside the link's range, and the mean's derivative there.
std::pair<double, double> link_of(Link link, double mean);

}  // namespace cldrf
