#include "paper/loop.hpp"

#include "algebra/least_squares.hpp"
#include "membership/dosing.hpp"

namespace cldrf {
namespace {

constexpr double kSameObjective = 1e-11;

// Fits both models to the current partition. False if a cluster is too small.
bool fit_partition(const Rows& rows, const Sums& dose_grams, Family family, PaperFit& fit) {
  RegressPass pass;
  pass.model.terms = fit.model.terms;
  for (const Matrix& gram : dose_grams) {
    if (gram(0, 0) < least_paper_rows(fit.model.terms, rows.scaling) - 1e-6) return false;
  }
  pass.model.doses = fit_doses(rows, by_labels(count_of(dose_grams), kState), family, dose_grams);
  const Sums grams = rows.sum(pass);
  fit.model = std::move(pass.model);
  fit.run.objective = 0;
  for (const Matrix& gram : grams) {
    const Regression outcome = regress(gram);
    fit.model.coefficients.push_back(outcome.coefficients);
    fit.run.objective += outcome.squares;
  }
  return true;
}

// If the last objective was met before, the number of further iterations that reaches the best of that cycle.
std::optional<Index> steps_to_best_of_cycle(const std::vector<double>& objectives) {
  const auto last = objectives.end() - 1;
  const auto met = std::find_if(objectives.begin(), last,
                                [&](double one) { return std::abs(one - *last) <= kSameObjective * *last; });
  if (met == last) return std::nullopt;
  return std::min_element(met, last) - met;
}

}  // namespace

Index least_paper_rows(const Terms& terms, const Scaling& scaling) {
  return std::max(count_of(terms), count_of(scaling.covariates) + 1) + 3;
}

PaperFit run_paper(const Rows& rows, const SeedPass& start, const Terms& terms, const Limits& limits, Family family) {
  Sums dose_grams = rows.sum(start);
  PaperFit fit{{terms}, {0, Ending::kMaxIter}};
  fit.feasible = fit_partition(rows, dose_grams, family, fit);
  std::vector<double> objectives{fit.run.objective};
  for (Index last = fit.feasible ? limits.max_iter : 0; fit.run.iterations < last;) {
    ReassignPass reassign;
    reassign.model = fit.model;
    reassign.whole_units = start.whole_units;
    Sums changes = rows.sum(reassign);
    const double moved = changes.back()(0), before = fit.run.objective;
    changes.pop_back();
    add(dose_grams, std::move(changes));
    if (moved > 0 && !fit_partition(rows, dose_grams, family, fit)) {
      fit = run_paper(rows, start, terms, {fit.run.iterations, 0.0}, family);
      fit.run.ending = Ending::kCollapsed;
      break;
    }
    ++fit.run.iterations;
    objectives.push_back(fit.run.objective);
    if (fit.run.ending == Ending::kCycled) continue;
    if (moved == 0 || std::abs(fit.run.objective - before) < limits.tol.value_or(0) * before) {
      fit.run.ending = Ending::kConverged;
      break;
    }
    if (const auto steps = steps_to_best_of_cycle(objectives)) {
      fit.run.ending = Ending::kCycled;
      last = std::min(last, fit.run.iterations + *steps);
    }
  }
  return fit;
}

}  // namespace cldrf
