#include "mixture/posterior.hpp"

namespace cldrf {
namespace {

constexpr double kWildSquare = kWildScore * kWildScore;
constexpr double kLeastLogPrior = -40;
constexpr double kMostLogSpread = 2.5;

Lanes gaussian_fall(const Lanes& square) { return larger(-0.5 * square, all_lanes(-kWildSquare / 2)); }

struct Weighed {
  Lanes density, trust;
};

// A squared standard score's density, up to a constant, and its trust.
template <Tail kTail>
Weighed weigh(const Lanes& square) {
  if (kTail == Tail::kGaussian) {
    return {bounded_exp(gaussian_fall(square)), square < kWildSquare ? all_lanes(1) : Lanes{}};
  }
  constexpr double kFreedom = degrees_of_freedom(kTail);
  const Lanes trust = (kFreedom + 1) / (kFreedom + square);
  Lanes density = larger(trust * (kFreedom / (kFreedom + 1)), all_lanes(1e-20));
  if (kFreedom > 1) density *= density;
  if (kFreedom > 3) density *= density;
  return {density, trust};
}

}  // namespace

Posterior::Posterior(const Mixture& mixture, const Block& block)
    : components(mixture.form.components),
      outcome(mixture.form.logarithm ? logarithm_ : block[kOutcome]),
      weight(mixture.form.recording.point_masses.empty() ? block[kWeight] : weight_off_masses_),
      mixture_(mixture),
      block_(block),
      mean_(mixture.form.mean(), block),
      gate_(mixture.form.gate, block),
      spread_(mixture.form.spread, block),
      inverse_scales_(Vector::NullaryExpr(mixture.form.components, [&](Index k) { return 1 / mixture.scale(k); })),
      most_inverse_scale_(1 / mixture.form.recording.least_scale()) {}

void Posterior::update(Work work) {
  const Form& form = mixture_.form;
  if (form.logarithm) logarithm_ = form.logarithm->of(block_[kOutcome]);
  if (!form.recording.point_masses.empty()) weight_off_masses_ = block_[kWeight];
  for (const double mass : form.recording.point_masses)
    weight_off_masses_ = (block_[kOutcome] == mass).select(0.0, weight);
  mean_.build();
  gate_.build();
  if (!form.spread.empty()) {
    combine(spread_.build(), mixture_.spread(), shrinkage_);
    for_each_lanes([values = lanes_of(shrinkage_)](Index i) {
      values[i] = bounded_exp(-smaller(larger(values[i], all_lanes(-kMostLogSpread)), all_lanes(kMostLogSpread)));
    });
  }
  if (form.tail == Tail::kGaussian) update_with<Tail::kGaussian>(work);
  if (form.tail == Tail::kT7) update_with<Tail::kT7>(work);
  if (form.tail == Tail::kT3) update_with<Tail::kT3>(work);
  if (form.tail == Tail::kT1) update_with<Tail::kT1>(work);
  if (!form.recording.censoring.empty()) update_censored_rows();
}

void Posterior::update_censored_rows() {
  const Form& form = mixture_.form;
  imputed_.resize(components.size());
  overstated_.assign(form.skewed ? components.size() : 0, Strip::Zero());
  const double lean = std::tanh(mixture_.skew());
  for (Index k = 0; k < count_of(components); ++k) imputed_[k] = components[k].residual;
  for (const CensoringLimit& limit : form.recording.censoring) {
    const double bound = form.on_scale(limit.value);
    for (Index row = 0; row < rows(); ++row) {
      if (!limit.reached_by(block_[kOutcome][row])) continue;
      double chance = 1e-200;
      for (Index k = 0; k < count_of(components); ++k) {
        Component& component = components[k];
        const double outwards = limit.side * std::min(shrinkage_[row] * inverse_scales_[k], most_inverse_scale_);
        const double from_mean = bound - outcome[row] + component.residual[row];
        const Exceedance beyond = exceedance(form.tail, limit.side * lean, outwards * from_mean);
        imputed_[k][row] = beyond.score / outwards;
        if (form.skewed) overstated_[k][row] = limit.side * beyond.inward;
        component.trust[row] = beyond.trust;
        component.precision[row] = beyond.weight * square(outwards);
        chance += component.posterior[row] = component.prior[row] * beyond.chance;
      }
      for (Component& component : components) component.posterior[row] /= chance;
      likelihood_[row] = chance / peak_density(form.tail);
    }
  }
}

template <Tail kTail>
void Posterior::update_with(Work work) {
  if (work == Work::kAll) update_components<kTail, Work::kAll>();
  if (work == Work::kUngated) update_components<kTail, Work::kUngated>();
  if (work == Work::kPosteriors) update_components<kTail, Work::kPosteriors>();
}

// Leaves the gate's logits in `prior`.
inline void Posterior::update_logits(Index first, Lanes (&largest)[kAbreast]) {
  for (Index k = 0; k < count_of(components); ++k) {
    Lanes logit[kAbreast] = {}, *prior = lanes_of(components[k].prior) + first;
    if (k > 0) add_combination(gate_columns(), mixture_.gate(k), first, logit);
    abreast([&](int i) { largest[i] = larger(largest[i], prior[i] = logit[i]); });
  }
}

// Most of the default method's time is spent here, so a few registers of rows go through all steps together.
template <Tail kTail, Posterior::Work kWork>
void Posterior::update_components() {
  constexpr bool kOneExp = kWork == Work::kPosteriors && kTail == Tail::kGaussian;
  const Index count = count_of(components), rows = std::exchange(updated_, true) ? block_.rows : kBlockRows;
  const std::span mean(mean_columns()), own = mean.first(mixture_.form.own.size()), shared = mean.subspan(own.size());
  const double lean = std::tanh(mixture_.skew()), above = 1 / square(1 + lean), below = 1 / square(1 - lean);
  for (Index first = 0; first * kLanes < rows; first += kAbreast) {
    Lanes largest[kAbreast] = {}, all_odds[kAbreast] = {}, all_joint[kAbreast] = {}, common[kAbreast];
    update_logits(first, largest);
    abreast([&](int i) { common[i] = -lanes_of(outcome)[first + i]; });
    add_combination(shared, mixture_.shared(), first, common);
    for (Index k = 0; k < count; ++k) {
      Lanes excess[kAbreast], logit[kAbreast], odds[kAbreast];
      abreast([&, prior = lanes_of(components[k].prior) + first](int i) {
        logit[i] = larger(prior[i] - largest[i], all_lanes(kLeastLogPrior));
        odds[i] = kWork == Work::kUngated || kOneExp ? all_lanes(1) : bounded_exp(logit[i]);
      });
      abreast([&](int i) { excess[i] = common[i]; });
      add_combination(own, mixture_.own(k), first, excess);
      abreast([&, &component = components[k]](int i) {
        const Index at = first + i;
        const Lanes residual = -excess[i], inverse = inverse_scale(k, at);
        const Lanes stiffness = inverse * inverse * (residual > 0 ? all_lanes(above) : all_lanes(below));
        const Lanes square = residual * residual * stiffness;
        const Weighed noise = weigh<kTail>(square);
        all_joint[i] += lanes_of(component.posterior)[at] =
            inverse * (kOneExp ? bounded_exp(logit[i] + gaussian_fall(square)) : odds[i] * noise.density);
        if (kWork == Work::kPosteriors) return;
        lanes_of(component.residual)[at] = residual;
        lanes_of(component.trust)[at] = noise.trust;
        lanes_of(component.precision)[at] = noise.trust * stiffness;
        all_odds[i] += lanes_of(component.prior)[at] = odds[i];
      });
    }
    abreast([&](int i) {
      all_odds[i] = 1 / all_odds[i];
      if (kWork != Work::kPosteriors) lanes_of(likelihood_)[first + i] = (all_joint[i] + 1e-200) * all_odds[i];
      all_joint[i] = 1 / (all_joint[i] + 1e-200);
    });
    for (Component& component : components) {
      abreast([&](int i) {
        if (kWork != Work::kPosteriors) lanes_of(component.prior)[first + i] *= all_odds[i];
        lanes_of(component.posterior)[first + i] *= all_joint[i];
      });
    }
  }
}

[[gnu::flatten]] double Posterior::log_likelihood() const {
  const Lanes *weights = lanes_of(weight), *likelihoods = lanes_of(likelihood_);
  const double peaks =
      sum_of_lanes(rows(), [&](Index i) { return weights[i]; }) * std::log(peak_density(mixture_.form.tail));
  // With equal weights, the logarithm of a product serves eight rows.
  constexpr Index kProducts = kBlockRows / 8, kRegisters = kProducts / kLanes;
  Eigen::Array<double, kProducts, 1> products = Eigen::Array<double, kProducts, 1>::Ones();
  for (Index first = 0; first * kLanes < rows(); first += kRegisters) {
    abreast<kRegisters>([&, to = reinterpret_cast<Lanes*>(products.data())](int i) {
      to[i] *= weights[first + i] > 0 ? likelihoods[first + i] : all_lanes(1);
    });
  }
  const bool equal = !block_.weighted && products.minCoeff() > 1e-250;
  return peaks + (equal ? products.log().sum() : (weight * (weight > 0).select(likelihood_, 1.0).log()).sum());
}

void Posterior::assume_labels() {
  for (Index k = 0; k < count_of(components); ++k) {
    for_each_lanes(rows(), [k, to = lanes_of(components[k].posterior), label = lanes_of(block_[kLabel])](Index i) {
      to[i] = label[i] == static_cast<double>(k) ? all_lanes(1) : Lanes{};
    });
  }
}

}  // namespace cldrf
