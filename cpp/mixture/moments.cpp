#include "mixture/moments.hpp"

#include "algebra/softmax.hpp"
#include "mixture/posterior.hpp"

namespace cldrf {
namespace {

// Then one matrix for each component's mean, and one for each pair of components in the gate.
enum MomentSum { kScalars, kSizes, kGateSlope, kSpreadGram, kFirstMean };

Sums no_moments(const Form& form, bool with_curvature) {
  const Index mean = count_of(form.own) + count_of(form.shared) + 1, gate = count_of(form.gate);
  const Index spread = count_of(form.spread) + 2, components = form.components;
  Sums sums(kFirstMean + components + (with_curvature ? components * (components - 1) / 2 : 0));
  sums[kScalars].setZero(2, 1);
  sums[kSizes].setZero(components, 4);
  sums[kGateSlope].setZero(gate, components - 1);
  sums[kSpreadGram].setZero(spread, spread);
  for (Index at = kFirstMean; at < count_of(sums); ++at) {
    const Index size = at < kFirstMean + components ? mean : gate;
    sums[at].setZero(size, size);
  }
  return sums;
}

// Adds one block's rows to the sums.
class MomentAdder {
 public:
  MomentAdder(const Posterior& step, Sums& sums)
      : step_(step),
        form_(step.mixture().form),
        sums_(sums),
        gate_residuals_(form_.components - 1),
        gate_residual_columns_(columns_of(gate_residuals_)),
        mean_(step.mean_columns()) {
    mean_.push_back(&step.outcome);
    if (form_.spread.empty()) return;
    spread_ = step.spread_columns();
    spread_.insert(spread_.begin(), &ones());
    spread_.push_back(&excess_);
  }

  [[gnu::flatten]] void add_mean(Index k, bool pooled) {
    const auto& component = step_.components[k];
    const Lanes *weight = lanes_of(step_.weight), *posterior = lanes_of(component.posterior),
                *residual = lanes_of(step_.working_residual(k));
    Lanes size = {}, trusted = {}, *precise = lanes_of(scratch_);
    for_each_lanes(step_.rows(), [&](Index i) {
      const Lanes share = weight[i] * posterior[i];
      precise[i] = share * lanes_of(component.precision)[i];
      size += share;
      trusted += share * lanes_of(component.trust)[i];
    });
    sums_[kSizes](k, 0) += total(size);
    sums_[kSizes](k, 1) += total(trusted);
    if (!form_.recording.censoring.empty()) impute_censored_rows(k);
    pooled ? add_pooled(k) : add_gram(mean_, scratch_, step_.rows(), sums_[kFirstMean + k]);
    if (!form_.skewed) return;
    sums_[kScalars](1) +=
        sum_of_lanes(step_.rows(), [&](Index i) { return precise[i] * residual[i] * larger(residual[i], Lanes{}); });
    if (!step_.overstated().empty())
      sums_[kScalars](1) -= (step_.weight * component.posterior * step_.overstated()[k]).sum();
  }

  [[gnu::flatten]] void add_spread() {
    excess_.setConstant(-1);
    for (Index k = 0; k < form_.components; ++k) {
      const auto& component = step_.components[k];
      for_each_lanes(step_.rows(), [&, residual = lanes_of(step_.working_residual(k))](Index i) {
        lanes_of(excess_)[i] +=
            lanes_of(component.posterior)[i] * lanes_of(component.precision)[i] * residual[i] * residual[i];
      });
    }
    add_gram(spread_, step_.weight, step_.rows(), sums_[kSpreadGram]);
  }

  [[gnu::flatten]] void add_gate(bool with_curvature) {
    const Lanes* weight = lanes_of(step_.weight);
    for (Index k = 1, at = kFirstMean + form_.components; k < form_.components; ++k) {
      const Lanes *prior = lanes_of(step_.components[k].prior), *posterior = lanes_of(step_.components[k].posterior);
      for_each_lanes(step_.rows(),
                     [&, to = lanes_of(gate_residuals_[k - 1])](Index i) { to[i] = posterior[i] - prior[i]; });
      for (Index j = 0; j < k && with_curvature; ++j) {
        const Lanes* other = lanes_of(step_.components[j].prior);
        for_each_lanes(step_.rows(), [&](Index i) { lanes_of(scratch_)[i] = weight[i] * prior[i] * other[i]; });
        add_gram(step_.gate_columns(), scratch_, step_.rows(), sums_[at++]);
      }
    }
    add_cross(step_.gate_columns(), gate_residual_columns_, step_.weight, step_.rows(), sums_[kGateSlope]);
  }

 private:
  void impute_censored_rows(Index k) {
    const auto& component = step_.components[k];
    outcome_ = step_.outcome - component.residual + step_.working_residual(k);
    mean_.back() = &outcome_;
    sums_[kSizes](k, 3) +=
        (step_.working_residual(k) != component.residual).select(step_.weight * component.posterior, 0.0).sum();
  }

  void add_pooled(Index k) {
    const Index own = count_of(form_.own), rest = count_of(mean_) - own;
    const std::span columns(mean_);
    sums_[kSizes](k, 2) += sum_of_lanes(step_.rows(), [&, residual = lanes_of(step_.working_residual(k))](Index i) {
      return lanes_of(scratch_)[i] * residual[i] * residual[i];
    });
    add_cross(columns, columns.first(own), scratch_, step_.rows(), sums_[kFirstMean + k].leftCols(own));
    if (k == 0) pooled_.setZero();
    pooled_ += scratch_;
    if (k + 1 < form_.components) return;
    add_gram(columns.last(rest), pooled_, step_.rows(), sums_[kFirstMean].bottomRightCorner(rest, rest));
  }

  const Posterior& step_;
  const Form& form_;
  Sums& sums_;
  Strips gate_residuals_;
  Columns gate_residual_columns_, mean_, spread_;
  Strip scratch_, outcome_, pooled_, excess_;
};

Matrix gate_curvature(const Form& form, Sums& sums) {
  const Index first_pair = kFirstMean + form.components;
  for (Index at = first_pair; at < count_of(sums); ++at) sums[at].diagonal().array() += kGateRidge / form.components;
  return softmax_curvature(sums.data() + first_pair, form.components, count_of(form.gate), 1);
}

}  // namespace

Sums MomentPass::sum(Blocks& blocks) const {
  const Form& form = mixture.form;
  Sums sums = no_moments(form, with_curvature);
  Posterior step(mixture, blocks.block());
  if (!from_labels) blocks.skip_labels();
  blocks.skip_covariates_but(form.covariates(blocks.block().covariates));
  for (MomentAdder adder(step, sums); blocks.next();) {
    step.update();
    if (from_labels) step.assume_labels();
    sums[kScalars](0) += step.log_likelihood();
    for (Index k = 0; k < form.components; ++k) {
      blocks.prefetch(k, form.components);
      adder.add_mean(k, pooled);
    }
    if (!form.spread.empty()) adder.add_spread();
    adder.add_gate(with_curvature);
  }
  return sums;
}

Moments moments_of(const Rows& rows, const MomentPass& pass) {
  Sums sums = rows.sum(pass);
  const Form& form = pass.mixture.form;
  const Vector ridge = ridge_gradient(form, pass.mixture.parameters);
  Moments moments{.objective = sums[kScalars](0) - ridge.dot(pass.mixture.parameters) / 2,
                  .log_likelihood = sums[kScalars](0),
                  .above = sums[kScalars](1),
                  .sizes = sums[kSizes].col(0),
                  .trusted = sums[kSizes].col(1),
                  .censored = sums[kSizes].col(3).head(form.recording.censoring.empty() ? 0 : form.components),
                  .squares = sums[kSizes].col(2).head(pass.pooled ? form.components : 0),
                  .means = std::vector<Matrix>(form.components),
                  .spread = symmetric(std::move(sums[kSpreadGram])),
                  .gate_slope = sums[kGateSlope].reshaped() - ridge.segment(form.gate_at(), sums[kGateSlope].size())};
  for (Index k = 0; k < form.components; ++k) moments.means[k] = symmetric(std::move(sums[kFirstMean + k]));
  if (pass.with_curvature) moments.gate_curvature = gate_curvature(form, sums);
  return moments;
}

Matrix joint_gram(const Moments& moments, const std::vector<Coefficient>& coefficients) {
  Matrix all = moments.means[0];
  for (Index k = 1; k < count_of(moments.means); ++k) all += moments.means[k];
  const Index size = count_of(coefficients), outcome = all.rows() - 1;
  Matrix gram(size + 1, size + 1);
  for (Index j = 0; j < size; ++j) {
    const auto [column, component] = coefficients[j];
    for (Index i = j; i <= size; ++i) {
      const Coefficient other = i < size ? coefficients[i] : Coefficient{outcome, Coefficient::kShared};
      const Index last = std::max(component, other.component);
      const bool apart = std::min(component, other.component) != Coefficient::kShared && component != other.component;
      gram(i, j) = apart ? 0 : (last == Coefficient::kShared ? all : moments.means[last])(other.column, column);
    }
  }
  gram(size, size) = all(outcome, outcome);
  return gram;
}

std::vector<Coefficient> coefficients_of(const Form& form) {
  const Index own = count_of(form.own);
  std::vector<Coefficient> coefficients(form.scales_at());
  for (Index k = 0; k < form.components; ++k) {
    for (Index j = 0; j < own; ++j) coefficients[k * own + j] = {j, k};
  }
  for (Index j = 0; j < count_of(form.shared); ++j)
    coefficients[form.shared_at() + j] = {own + j, Coefficient::kShared};
  return coefficients;
}

std::vector<Coefficient> coefficients_of(const Form& form, const Terms& summed) {
  Indices places;
  for (const Term& term : form.mean()) places.push_back(place_of(term, summed));
  std::vector<Coefficient> coefficients = coefficients_of(form);
  for (Coefficient& coefficient : coefficients) coefficient.column = places[coefficient.column];
  return coefficients;
}

}  // namespace cldrf
