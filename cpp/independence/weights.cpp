#include "independence/weights.hpp"

#include "independence/approximate/solver.hpp"
#include "independence/exact/solver.hpp"
#include "independence/tilt.hpp"

namespace cldrf::independence {
namespace {

struct Merged {
  Programme programme;
  Indices points;  // of each row
};

Merged merge_equal_rows(const SortedRows& rows) {
  Indices firsts, points;
  for (Index i = 0; i < rows.dose.size(); ++i) {
    if (i == 0 || rows.dose(i) != rows.dose(i - 1) || rows.covariates.row(i) != rows.covariates.row(i - 1))
      firsts.push_back(i);
    points.push_back(count_of(firsts) - 1);
  }
  Array mass = Array::Zero(count_of(firsts));
  for (Index i = 0; i < rows.dose.size(); ++i) mass(points[i]) += rows.mass(i);
  return {{rows.dose(firsts), rows.covariates(firsts, Eigen::placeholders::all), mass}, points};
}

// The criterion sees only dose and covariates, so alone it would weigh a row of membership 0.01 like a sure
// neighbour. A ridge well above K's diagonal keeps neighbours in proportion. It vanishes for even base weights.
// It shrinks towards base weights that are exponentially tilted to balance, or it would leave much of the imbalance.
Array ridge_for_uneven(const Array& mass, const Programme& programme, Runtime& runtime) {
  const double unevenness = 1 - square(mass.square().sum()) / (mass.sum() * mass.cube().sum());
  if (unevenness < 1e-9) return Array::Zero(programme.size());
  const double diagonal =
      (std::sqrt(programme.covariates.cols()) + programme.dose_share()) * (1 + programme.covariate_share());
  return 16 * unevenness * diagonal / balancing_tilt(programme, runtime);
}

}  // namespace

Weights find_weights(const Inputs& rows, const WeightOptions& options, Runtime& runtime) {
  if (!std::isfinite(options.penalty) || options.penalty < 0)
    throw InputError("The penalty must be finite and not negative.");
  runtime.announce("Balancing the covariates");
  const SortedRows sorted(rows);
  auto [programme, points] = merge_equal_rows(sorted);
  programme.ridge = (options.penalty + ridge_for_uneven(sorted.mass, programme, runtime)) / programme.mass;

  const bool nothing_to_balance = rows.covariates.cols() == 0;
  const bool exact = nothing_to_balance || programme.size() <= options.exact_up_to;
  const Solution solution = nothing_to_balance ? Solution{programme.mass / programme.mass.sum(), 0, 0}
                            : exact            ? solve_exactly(programme, runtime)
                                               : solve_approximately(programme, options.seed, runtime);

  Array weights = Array::Zero(rows.dose.size());
  weights(sorted.order) = weights.size() * solution.shares(points) * sorted.mass / programme.mass(points);
  return {weights, std::max(solution.criterion, 0.0), square(weights.sum()) / weights.square().sum(), solution.gap,
          exact};
}

}  // namespace cldrf::independence
