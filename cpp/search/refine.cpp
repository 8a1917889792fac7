#include "search/refine.hpp"

namespace cldrf {
namespace {

constexpr int kMostRounds = 5;
constexpr Index kTailTrial = 3;
constexpr double kWeakSkew = 4;  // its square times the rows, in BIC's penalties: worth a trial without it

// The scale of each tail that best fits standard Gaussian noise.
constexpr double kTailScales[] = {0.61, 0.81, 0.9, 1};

// Whether `a` has no term or skew that `b` lacks.
bool is_within(const Form& a, const Form& b) {
  const auto within = [](const Terms& x, const Terms& y) { return joined(y, x).size() == y.size(); };
  return within(a.own, b.own) && within(a.shared, b.mean()) && within(a.gate, b.gate) && within(a.spread, b.spread) &&
         a.skewed <= b.skewed;
}

bool take_if_better(Fitted trial, Fitted& fit) {
  const bool better = !trial.collapsed() && trial.bic() < fit.bic();
  if (better) fit = std::move(trial);
  return better;
}

bool change_tail(const Rows& rows, Fitted& fit, const Limits& limits) {
  const Tail first = fit.mixture.form.tail;
  for (const int direction : {1, -1}) {
    for (int from = static_cast<int>(first), to = from + direction; to >= 0 && to < std::ssize(kTailScales);
         from = to, to += direction) {
      Mixture trial = fit.mixture;
      trial.form.tail = static_cast<Tail>(to);
      trial.parameters.segment(trial.form.scales_at(), trial.form.components).array() +=
          std::log(kTailScales[to] / kTailScales[from]);
      if (!take_if_better(run_em(rows, trial, {kTailTrial, limits.tol}, fit.bic()), fit)) break;
    }
    if (fit.mixture.form.tail == first) continue;
    if (!fit.converged()) take_if_better(resume_em(rows, fit, limits), fit);
    return true;
  }
  return false;
}

bool change_skew(const Rows& rows, Fitted& fit, double score, const Limits& limits) {
  Form form = fit.mixture.form;
  const bool promising = form.skewed ? square(fit.mixture.skew()) * fit.moments.weight() < kWeakSkew * fit.penalty()
                                     : score > fit.penalty() / 2;
  form.skewed = !form.skewed;
  return promising && take_if_better(run_em(rows, widened(fit.mixture, form), limits, fit.bic()), fit);
}

}  // namespace

Fitted refine(const Rows& rows, Fitted fit, const Candidates& candidates, const Limits& limits) {
  bool may_prune_gate = true, tail_in_doubt = true;
  for (int round = 0; round < kMostRounds; ++round) {
    const auto [proposal, skew_score] = screen(rows, fit, candidates, may_prune_gate);
    const Form before = fit.mixture.form;
    const bool proposed = !is_within(proposal.form, before) || !is_within(before, proposal.form);
    bool changed = proposed && take_if_better(run_em(rows, proposal, limits, fit.bic()), fit);
    // Where the gate nearly separates, its quadratic model drops terms that are needed.
    const bool retry =
        proposed && !changed && proposal.form.gate != before.gate && std::exchange(may_prune_gate, false);
    changed |= change_skew(rows, fit, skew_score, limits);
    if (tail_in_doubt || changed)
      tail_in_doubt = change_tail(rows, fit, limits) && fit.mixture.form.tail != Tail::kGaussian;
    // Another round would find little after one that only simplified.
    if (!retry && !tail_in_doubt && is_within(fit.mixture.form, before)) break;
  }
  return fit;
}

}  // namespace cldrf
