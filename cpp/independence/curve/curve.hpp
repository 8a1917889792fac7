#pragma once

#include <optional>

#include "base/fields.hpp"
#include "independence/curve/covariance.hpp"

namespace cldrf::independence {

struct CurveOptions {
  int degree = 2;
  // The share of the rows in each window. If it is left to the data, the covariance also holds the bias of smoothing.
  std::optional<double> fraction;
  bool with_covariance = true;
};

struct LocalCurve {
  Vector estimates, slopes;
  Matrix covariance;  // of the estimates, then the slopes
  CLDRF_FIELDS(estimates, slopes, covariance)
};

// Local polynomial regression of the outcome on the dose, with a tricube kernel times the independence weights.
// The covariance holds the square of what the imbalance that they leave does to it.
// The dose is in the units of `doses`; the covariates may be in any.
LocalCurve local_curve(const Inputs& rows, const Eigen::Ref<const Array>& outcome,
                       const Eigen::Ref<const Array>& weights, const Array& doses, const Dependence& dependence,
                       const CurveOptions& options, Runtime& runtime);

}  // namespace cldrf::independence
