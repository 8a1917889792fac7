#include "algebra/softmax.hpp"

#include "algebra/strip.hpp"

namespace cldrf {

Matrix softmax_curvature(const Matrix* pairs, Index classes, Index terms, Index first) {
  Matrix curvature = Matrix::Zero((classes - first) * terms, (classes - first) * terms);
  const auto part = [&](Index k, Index l) {
    return curvature.block((k - first) * terms, (l - first) * terms, terms, terms);
  };
  for (Index k = 1; k < classes; ++k) {
    for (Index l = 0; l < k; ++l) {
      const Matrix pair = symmetric(*pairs++);
      if (k >= first) part(k, k) += pair;
      if (l < first) continue;
      part(l, l) += pair;
      part(k, l) = part(l, k) = -pair;
    }
  }
  return curvature;
}

}  // namespace cldrf
