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
  Preconditioner preconditioner(programme, kernel, ridge, runtime);
  Array free = Array::Ones(programme.size()), x = 0 * free, slack = -free;
  const auto times = [&](const Vector& step, bool roughly) -> Array {
    return (roughly ? kernel.roughly_times(step) : kernel.times(step)).array() + ridge * step.array();
  };

  // Precision is wasted while the free set is wrong.
  double tolerance = 1e-2;
  bool settled = false;
  for (int round = 0; round < kMostRounds; ++round) {
    const bool roughly = round < kRoughRounds;
    const auto times_free = [&](const Vector& step) -> Vector { return free * times(step, roughly); };
    preconditioner.restrict_to(free);
    x += conjugate_gradients(times_free, preconditioner, -free * slack, tolerance).array();
    const bool precise = settled || round >= kRoughRounds / 2;
    slack = times(x, !precise) - 1;
    if (const double gap = duality_gap(x, slack); precise && x.minCoeff() >= 0 && gap <= kGap)
      return {x / x.sum(), (x * (slack + 1 - ridge * x)).sum() / square(x.sum()) - programme.constant(), gap};
    const Indices wrong = where((free > 0).select(x < 0, slack < 0));
    exchange(free, wrong, round);
    for (const Index i : wrong) {
      if (free(i) > 0 || x(i) == 0) continue;
      slack -= x(i) * kernel.column(i).array();
      slack(i) -= x(i) * ridge(i);
      x(i) = 0;
    }
    settled = settled || wrong.empty();
    tolerance = std::max(kGap * x.sum() / 5, tolerance * (wrong.empty() ? 1e-4 : 0.3));
  }
  throw InputError(kNotSettled);
}

}  // namespace cldrf::independence
