#pragma once

#include "base/random.hpp"
#include "rows/subsample.hpp"

namespace cldrf {

// First guesses at the clusters, for either method's search.
using Labels = std::vector<std::int32_t>;

// Equal parts, by rising value.
Labels by_rank(const Array& values, Index parts);

// The nearest of k-means++ seeds, in outcome, dose and covariates. `emphasis` is the outcome's weight in the distance.
Labels by_seeds(const Subsample& sample, Index parts, double emphasis, Random& random);

// The table with these labels.
Table labelled(Table table, const Labels& labels);

}  // namespace cldrf
