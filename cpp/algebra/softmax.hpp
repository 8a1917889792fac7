#pragma once

#include "base/types.hpp"

namespace cldrf {

// The sum over rows of (diag(p) - p p') ⊗ z z', for class probabilities p and `terms` columns z: a multinomial logit's
// information. `pairs` are the lower triangles of the sums of p[k] p[l] z z', for each k in turn and each l < k. The
// classes before `first` are left out, as a reference class is.
Matrix softmax_curvature(const Matrix* pairs, Index classes, Index terms, Index first = 0);

}  // namespace cldrf
