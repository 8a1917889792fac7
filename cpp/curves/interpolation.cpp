#include "curves/interpolation.hpp"

#include <algorithm>

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

// Column i turns the values at the nodes into the spline's second derivative at node i.
Matrix second_derivatives(const Vector& nodes) {
  const Index count = nodes.size();
  Matrix band = Matrix::Zero(count, count), differences = Matrix::Zero(count, count);
  for (Index i = 1; i + 1 < count; ++i) {
    const double below = nodes[i] - nodes[i - 1], above = nodes[i + 1] - nodes[i];
    band(i, i) = (below + above) / 3;
    if (i > 1) band(i, i - 1) = below / 6;
    differences(i - 1, i) = 1 / below;
    differences(i, i) = -1 / below - 1 / above;
    differences(i + 1, i) = 1 / above;
  }
  return product(differences, Cholesky(band).inverse());
}

}  // namespace

Matrix interpolation(const Vector& nodes, const Vector& doses) {
  const Matrix bends = second_derivatives(nodes);
  Matrix weights(doses.size(), nodes.size());
  for (Index row = 0; row < doses.size(); ++row) {
    const Index i = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, doses[row]) - nodes.begin() - 1;
    const double gap = nodes[i + 1] - nodes[i], along = (doses[row] - nodes[i]) / gap;
    const auto cubic = [&](double share) {
      const double inside = std::clamp(share, 0.0, 1.0);
      return square(gap) / 6 * (square(inside) * (3 * share - 2 * inside) - share);
    };
    for (Index j = 0; j < nodes.size(); ++j)
      weights(row, j) = cubic(1 - along) * bends(j, i) + cubic(along) * bends(j, i + 1);
    weights(row, i) += 1 - along;
    weights(row, i + 1) += along;
  }
  return weights;
}

}  // namespace cldrf
