#include "mixture/scores.hpp"

namespace cldrf {

ScoreFactors::ScoreFactors(const Posterior& step) : step_(step) {
  static const Strip* const one = &ones();
  const Form& form = step.mixture().form;
  const ColumnSpan mean = step.mean_columns();
  Index at = 0;
  const auto add = [&](Index copies, ColumnSpan columns) {
    for (; copies > 0; --copies, at += count_of(columns)) runs.push_back({at, columns});
  };
  add(form.components, mean.first(form.own.size()));
  add(1, mean.last(form.shared.size()));
  add(form.components, {&one, 1});
  add(form.components - 1, step.gate_columns());
  add(1, step.spread_columns());
  add(1, {&one, form.skewed});
  factors = zero_strips(count_of(runs));
}

[[gnu::flatten]] void ScoreFactors::update(const Strips& shares) {
  const Form& form = step_.mixture().form;
  const Index count = form.components, rows = step_.rows();
  const double lean = std::tanh(step_.mixture().skew()), stiffest = (1 - 1e-9) / form.recording.least_scale();
  const auto factor = [&](Index run) { return lanes_of(factors[run]); };
  Lanes *pulls = factor(count), *excesses = factor(3 * count), *leans = factor(3 * count + 1);
  const Lanes* weight = lanes_of(step_.weight);
  Strip total = Strip::Zero();
  for (const Index run : {count, 3 * count, 3 * count + 1}) {
    if (!runs[run].columns.empty()) factors[run].setZero();
  }
  for (Index k = 0; k < count; ++k) {
    const Lanes *residual = lanes_of(step_.working_residual(k)), *precision = lanes_of(step_.components[k].precision);
    Lanes *pull = factor(k), *excess = factor(count + 1 + k);
    for_each_lanes(rows, [&, whole = lanes_of(shares[k])](Index i) {
      const Lanes share = weight[i] > 0 ? whole[i] : Lanes{}, force = share * precision[i] * residual[i];
      excess[i] = step_.inverse_scale(k, i) < stiffest ? force * residual[i] - share : Lanes{};
      pull[i] = force;
      lanes_of(total)[i] += whole[i];
    });
    if (!form.shared.empty()) for_each_lanes(rows, [&](Index i) { pulls[i] += pull[i]; });
    if (!form.spread.empty()) for_each_lanes(rows, [&](Index i) { excesses[i] += excess[i]; });
    if (!form.skewed) continue;
    for_each_lanes(rows,
                   [&](Index i) { leans[i] += pull[i] * (larger(residual[i], -residual[i]) - lean * residual[i]); });
    if (!step_.overstated().empty()) factors.back() -= 2 * shares[k] * step_.overstated()[k];
  }
  for (Index k = 1; k < count; ++k) {
    for_each_lanes(
        rows, [&, to = factor(2 * count + k), share = lanes_of(shares[k]), prior = lanes_of(step_.components[k].prior)](
                  Index i) { to[i] = share[i] - lanes_of(total)[i] * prior[i]; });
  }
}

void ScoreFactors::update() {
  shares_.resize(step_.components.size());
  for (Index k = 0; k < count_of(shares_); ++k) shares_[k] = step_.weight * step_.components[k].posterior;
  update(shares_);
}

void ScoreFactors::expand(Strips& scores) const {
  scores.resize(step_.mixture().form.size());
  for (Index run = 0; run < count_of(runs); ++run) {
    Index at = runs[run].at;
    for (const Strip* column : runs[run].columns) scores[at++] = factors[run] * *column;
  }
}

[[gnu::flatten]] void ScoreFactors::add_to(double* gradient) const {
  for (Index run = 0; run < count_of(runs); ++run) {
    for (const Strip* column : runs[run].columns) {
      *gradient++ += sum_of_lanes(step_.rows(),
                                  [a = lanes_of(factors[run]), b = lanes_of(*column)](Index i) { return a[i] * b[i]; });
    }
  }
}

Sums ScorePass::sum(Blocks& blocks) const {
  Sums sums{Matrix::Zero(1, 1), Matrix::Zero(mixture.form.size(), 1)};
  Posterior step(mixture, blocks.block());
  blocks.skip_covariates_but(mixture.form.covariates(blocks.block().covariates));
  for (ScoreFactors scores(step); blocks.next();) {
    blocks.prefetch(0, 3);
    step.update();
    blocks.prefetch(1, 3);
    sums[0](0) += step.log_likelihood();
    scores.update();
    blocks.prefetch(2, 3);
    scores.add_to(sums[1].data());
  }
  return sums;
}

Slope slope_of(const Rows& rows, const Mixture& mixture) {
  ScorePass pass;
  pass.mixture = mixture;
  const Sums sums = rows.sum(pass);
  const Vector ridge = ridge_gradient(mixture.form, mixture.parameters);
  return {sums[0](0) - ridge.dot(mixture.parameters) / 2, sums[0](0), sums[1] - ridge};
}

}  // namespace cldrf
