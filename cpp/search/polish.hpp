#pragma once

#include "search/search.hpp"

namespace cldrf {

// The search prunes hard, to count clusters. Memberships are better from a form that errs on the rich side.
// `rows` is the size of the whole data set.
Fitted enriched(const Subsample& sample, const Fitted& fit, const Indices& cluster_of, const Candidates& candidates,
                double rows, const Limits& limits);

// Moves a sample's fit to the fit of all rows, by quasi-Newton steps that start from the sample's information.
// It stops once a step changes the clusters' memberships by little beside the standard errors.
Run polish(const Rows& rows, const Subsample& sample, const Indices& cluster_of, const Matrix& information,
           const Limits& limits, Mixture& mixture);

}  // namespace cldrf
