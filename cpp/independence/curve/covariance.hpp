#pragma once

#include "base/runtime.hpp"
#include "independence/curve/local_fit.hpp"

namespace cldrf::independence {

// What ties the caller's rows together. Each part may be empty.
struct Dependence {
  Eigen::ArrayXi units;  // rows of one unit are correlated
  // Where the base weights are a mixture's memberships, rows × its parameters:
  Eigen::Ref<const Matrix> influence;  // each row's influence on their estimate
  Eigen::Ref<const Matrix> gradient;   // the gradient of the log of each row's membership
};

// Of the fits' levels, then their slopes.
Matrix joint_covariance(const std::vector<LocalFit>& fits, const WeightedRows& rows, const Dependence& dependence,
                        Runtime& runtime);

}  // namespace cldrf::independence
