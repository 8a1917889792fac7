#include "search/polish.hpp"

#include "algebra/bfgs.hpp"
#include "algebra/least_squares.hpp"
#include "mixture/scores.hpp"
#include "search/constants.hpp"
#include "search/merge.hpp"

namespace cldrf {
namespace {

constexpr Index kMostPolishPasses = 4;
constexpr double kSmallShift = 0.3, kTolerableShift = 2;

// The average change in a row's membership of a cluster.
double membership_change(const Subsample& sample, const Mixture& from, const Mixture& to, const Indices& cluster_of) {
  const Index clusters = std::ranges::max(cluster_of) + 1;
  Blocks blocks = sample.blocks();
  double sum = 0;
  for (Posterior before(from, blocks.block()), after(to, blocks.block()); blocks.next();) {
    before.update_posteriors();
    after.update_posteriors();
    Strips changes = zero_strips(clusters);
    for (Index k = 0; k < count_of(cluster_of); ++k)
      changes[cluster_of[k]] += after.components[k].posterior - before.components[k].posterior;
    for (const Strip& change : changes) sum += change.head(blocks.block().rows).abs().sum();
  }
  return sum / static_cast<double>(clusters * sample.count());
}

}  // namespace

Fitted enriched(const Subsample& sample, const Fitted& fit, const Indices& cluster_of, const Candidates& candidates,
                double rows, const Limits& limits) {
  Form form = fit.mixture.form;
  const auto enrich = [&](const Terms& terms) {
    if (fit.moments.sizes.minCoeff() < kRowsPerParameter * count_of(joined(form.own, terms))) return;
    form.own = joined(form.own, terms);
    form.gate = joined(form.gate, terms);
    std::erase_if(form.shared, [&](const Term& term) { return place_of(term, terms) >= 0; });
  };
  enrich(candidates.linear);
  // What the sample cannot detect may still matter beside the standard errors of all rows.
  if (rows > 2 * kSubsampleRows) enrich({squared(kDose)});
  // EM can wander off to another optimum, whose components are no longer those that the rules judged.
  const Partition judged = partition_of({sample, fit.mixture}, cluster_of);
  for (const Mixture& start : {widened(fit.mixture, form), fit.mixture}) {
    Fitted refit = run_em(sample.rows(), start, limits);
    if (!refit.collapsed() && judged.agrees_with(partition_of({sample, refit.mixture}, cluster_of))) return refit;
  }
  return fit;
}

Run polish(const Rows& rows, const Subsample& sample, const Indices& cluster_of, const Matrix& information,
           const Limits& limits, Mixture& mixture) {
  const Index most = limits.tol ? limits.max_iter : std::min(limits.max_iter, kMostPolishPasses);
  const double count = static_cast<double>(rows.source.count());
  Matrix inverse = Cholesky(information).inverse();
  Slope here = slope_of(rows, mixture);
  Run run{1, Ending::kMaxIter};
  for (double damping = 1;; ++run.iterations) {
    const Vector step = damping * (inverse * here.gradient);
    Mixture next = mixture;
    next.parameters += step;
    const double shift = std::sqrt(count) * membership_change(sample, mixture, next, cluster_of);
    const bool last = run.iterations >= most;
    if (limits.tol ? step.dot(here.gradient) / 2 < *limits.tol * count
                   : shift < (last ? kTolerableShift : kSmallShift)) {
      mixture = next;
      run.ending = Ending::kConverged;
    }
    run.objective = here.log_likelihood;
    if (last || run.ending == Ending::kConverged) return run;
    const Slope there = slope_of(rows, next);
    update_bfgs(step, here.gradient - there.gradient, inverse);
    damping = there.objective >= here.objective ? 1 : damping / 2;
    if (damping == 1) mixture = next, here = there;
  }
}

}  // namespace cldrf
