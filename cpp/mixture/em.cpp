#include "mixture/em.hpp"

#include "mixture/maximise.hpp"

namespace cldrf {
namespace {

constexpr double kLeastComponentShare = 0.005;
constexpr double kLeastShareSeen = 0.2;  // of a component, uncensored
constexpr Index kMostUnpooled = 12;      // shared terms
constexpr double kHope = 8;  // what each iteration left might take off BIC, in multiples of the latest gains

MomentPass pass_for(Mixture mixture) {
  MomentPass pass;
  pass.pooled = mixture.form.components > 1 && count_of(mixture.form.shared) > kMostUnpooled &&
                mixture.form.recording.censoring.empty();
  pass.mixture = std::move(mixture);
  return pass;
}

bool has_collapsed(const Rows& rows, const Form& form, const Moments& moments) {
  const double to_fit_a_curve = std::max<double>(least_component_rows(rows.scaling), 2 * count_of(form.own));
  const double least = std::max(to_fit_a_curve, kLeastComponentShare * moments.weight());
  const auto sizes = moments.sizes.array(), censored = moments.censored.array();
  const bool hidden = censored.size() > 0 && !(sizes - censored >= (kLeastShareSeen * sizes).max(least)).all();
  return form.components > 1 && (hidden || !(sizes.minCoeff() >= least));
}

// SQUAREM (Varadhan and Roland, 2008): leaps ahead along two steps of the loop.
void leap(const Vector& first, const Vector& second, double reach, Vector& third) {
  const auto step = second - first;
  third -= second + step;
  const double stride = std::clamp(step.norm() / (third.norm() + 1e-300), 1.0, reach);
  third = first + 2 * stride * step + square(stride) * third;
}

}  // namespace

Index least_component_rows(const Scaling& scaling) { return count_of(scaling.covariates) + 8; }

double Fitted::penalty() const {
  const double rows = moments.weight();
  return std::log(std::max(rows, 3.0)) * rows / std::max(rows - mixture.form.size() - 1, 1.0);
}

Fitted resume_em(const Rows& rows, Fitted fit, const Limits& limits, double rival_bic) {
  const double weight = fit.moments.weight();
  const double tolerance = limits.tol ? *limits.tol * weight : std::max(2e-3, 1e-8 * weight);
  fit.run = {1, Ending::kMaxIter};
  MomentPass pass = pass_for(fit.mixture);
  Mixture& next = pass.mixture;
  Vector earlier;
  bool leaping = false;
  for (double reach = 2, last_gain = 0; fit.run.iterations < limits.max_iter && fit.run.ending == Ending::kMaxIter;
       leaping = !leaping) {
    next.parameters = fit.mixture.parameters;
    maximise(fit.moments, next);
    if (leaping) leap(earlier, fit.mixture.parameters, reach, next.parameters);
    earlier = fit.mixture.parameters;
    // The gate's curvature costs the most, and only scales a step.
    pass.with_curvature = fit.run.iterations % (fit.run.iterations < 8 ? 2 : 4) == 0;
    Moments moments = moments_of(rows, pass);
    ++fit.run.iterations;
    const double gain = moments.objective - fit.moments.objective;
    const bool failed = has_collapsed(rows, next.form, moments) || !std::isfinite(gain);
    if (leaping && (failed || gain < -tolerance)) {
      reach = std::max(reach / 4, 1.0);
    } else if (failed) {
      fit.run.ending = Ending::kCollapsed;
    } else {
      if (!pass.with_curvature) moments.gate_curvature = std::move(fit.moments.gate_curvature);
      fit.mixture.parameters.swap(next.parameters);
      fit.moments = std::move(moments);
      if (leaping) reach = std::min(2 * reach, 64.0);
      if (std::abs(gain) < (leaping ? tolerance : tolerance / 20)) fit.run.ending = Ending::kConverged;
      const double pace = std::max(std::abs(gain), std::exchange(last_gain, std::abs(gain)));
      if (fit.bic() - rival_bic > kHope * pace * (limits.max_iter - fit.run.iterations)) break;
    }
  }
  if (has_collapsed(rows, fit.mixture.form, fit.moments)) fit.run.ending = Ending::kCollapsed;
  fit.run.objective = fit.moments.log_likelihood;
  return fit;
}

Fitted run_em(const Rows& rows, Mixture start, const Limits& limits, double rival_bic) {
  MomentPass pass = pass_for(std::move(start));
  Moments moments = moments_of(rows, pass);
  return resume_em(rows, {std::move(pass.mixture), std::move(moments)}, limits, rival_bic);
}

Fitted run_em(const Rows& rows, const Form& form, const Limits& limits) {
  MomentPass pass = pass_for(Mixture{form});
  pass.from_labels = true;
  maximise(moments_of(rows, pass), pass.mixture);
  return run_em(rows, std::move(pass.mixture), limits);
}

}  // namespace cldrf
