#pragma once

#include "algebra/dense.hpp"

namespace cldrf {

// Updates an inverse curvature after a `step`, over which the gradient fell by `change`. False if it did not fall.
inline bool update_bfgs(const Vector& step, const Vector& change, Matrix& inverse) {
  const double curvature = step.dot(change);
  if (!(curvature > 0)) return false;
  const Vector bent = times(inverse, change);
  const Vector mixed = (1 + change.dot(bent) / curvature) / 2 * step - bent;
  for (Index j = 0; j < step.size(); ++j) inverse.col(j) += (step * mixed[j] + mixed * step[j]) / curvature;
  return true;
}

}  // namespace cldrf
