#pragma once

#include "curves/cluster.hpp"

namespace cldrf {

struct Covariance {
  // Between two clusters' curve coordinates, at a × clusters + b for a ≥ b. Empty where they are independent.
  std::vector<Matrix> curves;
  // Of each cluster's dose coefficients, log spread and outcome coefficients.
  std::vector<Matrix> coefficients;
  Index units = 0;  // if rows are correlated within them
  CLDRF_FIELDS(curves, coefficients, units)
};

// The sandwich of all stages: the assignment, the dose model, the outcome model and the average over rows. To it come
// the smoothing's expected bias (Nychka 1988), and whatever the data leave open about rows at a point mass.
Covariance covariance_of(const Rows& rows, const Assignment& assignment, const std::vector<Estimate>& estimates,
                         bool with_units);

}  // namespace cldrf
