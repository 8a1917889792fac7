// Block principal pivoting: solve for the free points, then exchange those on the wrong side of their bound.
#include "independence/exact/solver.hpp"

#include "algebra/conjugate_gradients.hpp"
#include "independence/exact/preconditioner.hpp"
#include "independence/where.hpp"

namespace cldrf::independence {
namespace {

constexpr double kJitter = 1e-10;  // Keeps K definite where points all but coincide.
constexpr int kRoughRounds = 20;   // Each round corrects the last one's rounding, unless K is nearly singular.
constexpr int kBlockRounds = 40;
constexpr int kMostRounds = 200;

// Exchanging all at once is quick but can cycle. Exchanging only the last (Murty's rule) cannot.
void exchange(Array& free, const Indices& wrong, int round) {
  for (const Index i : wrong) {
    if (round < kBlockRounds || i == wrong.back()) free(i) = 1 - free(i);
  }
}

// For the shares x / sum(x), given `slack` = (K + diag(ridge))x - 1.
double duality_gap(const Array& x, const Array& slack) {
  return 2 * ((x * slack).sum() / x.sum() - slack.minCoeff()) / x.sum();
}

}  // namespace

Solution solve_exactly(const Programme& programme, Runtime& runtime) {
  const Kernel kernel(programme, runtime);
  const Array ridge = programme.ridge + kJitter / programme.mass;
  Preconditioner preconditioner(kernel, ridge, runtime);
  Array free = Array::Ones(programme.size()), x = 0 * free, slack = -free;
  const auto times = [&](const Vector& step) -> Array { return kernel.times(step).array() + ridge * step.array(); };

  double tolerance = 1e-3;  // Precision is wasted while the free set is wrong.
  for (int round = 0; round < kMostRounds; ++round) {
    const auto times_free = [&](const Vector& step) -> Vector {
      return free * (round < kRoughRounds ? kernel.roughly_times(step).array() + ridge * step.array() : times(step));
    };
    preconditioner.restrict_to(free);
    x += conjugate_gradients(times_free, preconditioner, -free * slack, tolerance).array();
    slack = times(x) - 1;
    const Indices wrong = where((free > 0).select(x < 0, slack < 0));
    if (const double gap = duality_gap(x, slack); x.minCoeff() >= 0 && gap <= kGap) {
      const Vector shares = x / x.sum();
      return {shares, shares.dot(kernel.times(shares)) - programme.constant(), gap};
    }
    exchange(free, wrong, round);
    x *= free;
    if (!wrong.empty()) slack = times(x) - 1;
    tolerance = std::max(kGap * x.sum() / 5, tolerance * (wrong.empty() ? 1e-4 : 0.4));
  }
  throw InputError(kNotSettled);
}

}  // namespace cldrf::independence
