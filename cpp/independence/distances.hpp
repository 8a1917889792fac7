#pragma once

#include "base/types.hpp"

namespace cldrf::independence {

// From each of some rising values to all of them, by running sums.
inline Array mean_distances(const Array& values, const Array& mass) {
  const Array shares = mass / mass.sum();
  Array means(values.size());
  means(0) = (shares * (values - values(0))).sum();
  double below = 0;
  for (Index i = 1; i < values.size(); ++i) {
    below += shares(i - 1);
    means(i) = means(i - 1) + (2 * below - 1) * (values(i) - values(i - 1));
  }
  return means;
}

// From each row of `points` to `origin`.
inline Array distances(const Eigen::Ref<const Matrix>& points, const Vector& origin) {
  Array squares = (points.col(0).array() - origin(0)).square();
  for (Index j = 1; j < points.cols(); ++j) squares += (points.col(j).array() - origin(j)).square();
  return squares.sqrt();
}

}  // namespace cldrf::independence
