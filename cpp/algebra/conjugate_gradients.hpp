#pragma once

#include "base/types.hpp"

namespace cldrf {

// Solves times(x) = residual until no entry of the residual exceeds `tolerance`.
Vector conjugate_gradients(const auto& times, const auto& precondition, Vector residual, double tolerance) {
  constexpr int kMostSteps = 1000;
  Vector x = Vector::Zero(residual.size()), direction = x, image = x;
  double curvature = 1;
  for (int step = 0; step < kMostSteps && residual.lpNorm<Eigen::Infinity>() > tolerance; ++step) {
    const Vector guess = precondition(residual);
    // This form of the update tolerates a preconditioner that rounds.
    direction = guess - guess.dot(image) / curvature * direction;
    image = times(direction);
    curvature = direction.dot(image);
    const double length = residual.dot(direction) / curvature;
    x += length * direction;
    residual -= length * image;
  }
  return x;
}

}  // namespace cldrf
