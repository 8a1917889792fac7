#pragma once

#include "base/types.hpp"

namespace cldrf::panel {

// Whether some distribution with one peak gives these positions at least the weighted `log_likelihood`. Each is a draw
// from it plus normal noise. The distribution may have any shape, and lies between `low` and `high`.
bool one_peak_reaches(double log_likelihood, const Array& positions, const Array& variances, const Array& weights,
                      double low, double high);

// The normal density, with a floor that keeps a far position from deciding.
Array floored_density(const Array& distances, const Array& variances);

}  // namespace cldrf::panel
