#include "influence/equations.hpp"

namespace cldrf {

Layout::Layout(const Estimate& estimate)
    : spread(estimate.cluster.curve.dose.coefficients.size()),
      outcome(spread + 1),
      averages(outcome + estimate.cluster.model.coefficients.size()),
      expected_knots(averages + estimate.averaging.averages.size()),
      size(expected_knots + estimate.cluster.curve.expected_knots.size()) {}

Equations::Equations(const Estimate& estimate, const Leverage& leverage, const Standardisation& outcome, Block& block,
                     bool with_units)
    : estimate_(estimate),
      outcome_(outcome),
      layout_(estimate),
      block_(block),
      model_(estimate.cluster.model, block, estimate.averaging.doses),
      terms_(model_.columns().begin(), model_.columns().begin() + count_of(estimate.cluster.model.terms)),
      with_gps_(estimate.cluster.model.uses(kGps)),
      with_units_(with_units),
      leverage_(leverage) {
  if (!estimate.absorption) return;
  terms_ = within_.emplace(*estimate.absorption, count_of(terms_) + 1).columns();
  terms_.pop_back();
}

Columns Equations::terms_and_outcome() const {
  Columns columns(model_.columns().begin(), model_.columns().begin() + count_of(terms_));
  columns.push_back(&block_[kOutcome]);
  return columns;
}

void Equations::note(const Strip& weight) {
  model_.build();
  within_->note(terms_and_outcome(), block_, weight * estimate_.taper.weight(block_[kDose]));
}

Strip Equations::leverage() const {
  Strip leverage = leverage_(terms_);
  if (within_) leverage += within_->leverage(block_, estimate_.curvature(0, 0));
  return working_weight_ * leverage;
}

void Equations::evaluate(double shift, double stretch, bool all, Strips& out) {
  out.resize(all ? layout_.size : layout_.outcome);
  const Cluster& cluster = estimate_.cluster;
  DoseModel dose = cluster.curve.dose;
  dose.coefficients[0] += shift;
  dose.log_spread += stretch;
  apply(dose, block_);
  dose.scores(block_[kDose], block_[kExpected], out[0], out[layout_.spread]);
  for (Index j = 0; j < block_.covariates; ++j) out[j + 1] = out[0] * block_[kCovariates + j];
  if (!all) return;

  model_.build();
  const Strip& outcome = within_ ? *within_->subtract(terms_and_outcome(), block_).back() : block_[kOutcome];
  Strip predictor, mean;
  combine(terms_, cluster.model.coefficients.data(), predictor);
  inverse_link(cluster.model.link, predictor, mean, working_weight_);
  const Strip taper = estimate_.taper.weight(block_[kDose]);
  const Strip residual = taper * (response_of(cluster.model.link, outcome_, outcome) - mean);
  working_weight_ *= taper;
  for (Index j = 0; j < count_of(terms_); ++j) out[layout_.outcome + j] = residual * *terms_[j];
  if (within_ && with_units_) add_sampled_effects(taper, residual, &out[layout_.outcome]);
  evaluate_averages(dose, &out[layout_.averages]);

  const Vector& knots = cluster.curve.expected_knots;
  const Strip position =
      ((block_[kExpected] - knots[0]) * (1 / (knots[1] - knots[0]))).max(0.0).min(knots.size() - 1.0);
  for (Index j = 0; j < knots.size(); ++j)
    out[layout_.expected_knots + j] = (1 - (position - static_cast<double>(j)).abs()).max(0.0);
}

// Other units would have had another average effect, which moves the intercept alone.
void Equations::add_sampled_effects(const Strip& taper, const Strip& residual, Strip* out) const {
  Columns raw = terms_and_outcome();
  raw.pop_back();
  Strip predictor;
  combine(raw, estimate_.cluster.model.coefficients.data(), predictor);
  const Strip effect = taper * (block_[kOutcome] - predictor) - residual;
  for (Index j = 0; j < count_of(terms_); ++j) out[j] += estimate_.absorption->means[j] * effect;
}

void Equations::evaluate_averages(const DoseModel& dose, Strip* out) {
  const Averaging& averaging = estimate_.averaging;
  const Strips& totals = model_.totals();
  Strip slope, gps;
  for (Index j = 0; j < averaging.averages.size(); ++j) {
    averaging.doses.size() > 0 ? model_.means(j, dose, out[j], slope, gps) : void(out[j] = totals[j]);
    out[j] -= averaging.averages[j];
  }
}

}  // namespace cldrf
