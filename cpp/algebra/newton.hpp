#pragma once

#include <limits>

#include "base/types.hpp"

namespace cldrf {

// Damped Newton's method for a maximum. The caller evaluates, so one pass over the rows can serve several problems:
//
//   Newton newton(start, {.tolerance = 1e-10});
//   while (!newton.done()) newton.update(objective, gradient, curvature);  // all three at newton.point()
class Newton {
 public:
  struct Rules {
    double weight = 1;     // of the rows that the objective adds up
    double tolerance = 0;  // converged once gradient' step, for each unit of weight, is below this
    double slack = 0;      // a fall below slack × (weight + |objective|) is put down to rounding
    Index most_evaluations = 200;
    double longest_step = std::numeric_limits<double>::infinity();  // in any one coordinate
    // The share of a step that is taken is divided by `shrink` after a fall, and multiplied by `regrow`, up to one,
    // after a rise. The search gives up below `least_share`.
    double shrink = 2, regrow = std::numeric_limits<double>::infinity(), least_share = 1e-9;
  };

  Newton(Vector start, const Rules& rules) : rules_(rules), point_(std::move(start)) {}

  // Where to evaluate next. Once converged, it is one last step beyond best().
  const Vector& point() const { return point_; }

  // The highest point evaluated, and the objective there.
  const Vector& best() const { return best_; }
  double objective() const { return objective_; }

  bool converged() const { return converged_; }
  bool done() const { return converged_ || stalled_ || evaluations_ >= rules_.most_evaluations; }

  // `curvature` is minus the Hessian, of which the lower triangle is read. Dependent coordinates do not move.
  void update(double objective, const Vector& gradient, const Matrix& curvature);

  // The two halves of update(), for a caller whose derivatives are costly or who solves for the step itself. If point()
  // is accepted it becomes best(), and step() must follow. If not, it has moved back towards best().
  bool accepts(double objective);
  void step(const Vector& gradient, Vector full_step);

 private:
  Rules rules_;
  Vector point_, best_, step_;
  double objective_ = 0, share_ = 1;
  Index evaluations_ = 0;
  bool converged_ = false, stalled_ = false;
};

}  // namespace cldrf
