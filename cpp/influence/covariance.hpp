#pragma once

#include "curves/cluster.hpp"
#include "rows/sampling.hpp"

namespace cldrf {

struct Variances {
  // Between two clusters' curve coordinates, at a × clusters + b for a ≥ b. Empty where they are independent.
  std::vector<Matrix> curves;
  // Of each cluster's dose coefficients, log spread and outcome coefficients.
  std::vector<Matrix> coefficients;
  CLDRF_FIELDS(curves, coefficients)
};

// The degrees of freedom of a cluster's estimates. The reference contrasts are the curve's average slope, and then its
// height at some doses. An estimate that is much like one has nearly its number.
struct Freedom {
  Index units = 0;  // its own
  Vector degrees;   // of each reference contrast
  // Times an estimate's gradient in the curve's coefficients, this is in proportion to its correlation with each.
  Matrix likeness;
  CLDRF_FIELDS(units, degrees, likeness)
};

struct Covariance : Variances {
  Index units = 0;               // if rows are correlated within them
  std::vector<Freedom> freedom;  // each cluster's, if there are units
  // What correlation within second units adds (Cameron, Gelbach and Miller 2011). It may come out negative.
  std::optional<Variances> second_way;
  Index strata = 0, lonely_strata = 0;  // the second have one unit each
  CLDRF_FIELDS(curves, coefficients, units, freedom, second_way, strata, lonely_strata)
};

// The sandwich of all stages: the assignment, the dose model, the outcome model and the average over rows. To it come
// the smoothing's expected bias (Nychka 1988), and whatever the data leave open about rows at a point mass.
Covariance covariance_of(const Rows& rows, const Assignment& assignment, const std::vector<Estimate>& estimates,
                         const std::vector<std::string>& names, const Sampling& sampling);

}  // namespace cldrf
