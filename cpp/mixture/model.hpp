#pragma once

#include "mixture/logarithm.hpp"
#include "mixture/noise.hpp"
#include "terms/term.hpp"

namespace cldrf {

inline constexpr double kGateRidge = 0.1;

// The shape of a mixture of regressions.
struct Form {
  Index components = 1;
  Terms own{{}, linear(kDose)};  // of the mean, with coefficients for each component
  Terms shared;                  // of the mean, with one coefficient for all
  Terms gate{{}};                // of the multinomial logit that gives the prior
  Terms spread;                  // of the noise's log scale
  Tail tail = Tail::kT7;
  bool skewed = false;  // the noise has another scale above its mode than below
  Recording recording;
  std::optional<Logarithm> logarithm;
  CLDRF_FIELDS(components, own, shared, gate, spread, tail, skewed, recording, logarithm)

  Terms mean() const {
    Terms terms(own.size() + shared.size());
    std::ranges::copy(shared, std::ranges::copy(own, terms.begin()).out);
    return terms;
  }

  // The places of those that it uses, among `count`.
  Indices covariates(Index count) const;

  // A standardised outcome, on the scale that the mixture is fitted on.
  double on_scale(double outcome) const { return logarithm ? logarithm->of(Array::Constant(1, outcome))[0] : outcome; }

  // Where each part starts among the parameters.
  Index shared_at() const { return count_of(own) * components; }
  Index scales_at() const { return shared_at() + count_of(shared); }
  Index gate_at() const { return scales_at() + components; }
  Index spread_at() const { return gate_at() + count_of(gate) * (components - 1); }
  Index skew_at() const { return spread_at() + count_of(spread); }
  Index size() const { return skew_at() + skewed; }
};

struct Mixture {
  Form form;
  Vector parameters = Vector::Zero(form.size());
  CLDRF_FIELDS(form, parameters)

  const double* own(Index component) const { return parameters.data() + component * count_of(form.own); }
  const double* shared() const { return parameters.data() + form.shared_at(); }
  const double* spread() const { return parameters.data() + form.spread_at(); }
  double scale(Index component) const { return std::exp(parameters[form.scales_at() + component]); }
  double skew() const { return form.skewed ? parameters[form.skew_at()] : 0; }

  // The first component is the gate's reference, and has no coefficients.
  const double* gate(Index component) const {
    return parameters.data() + form.gate_at() + (component - 1) * count_of(form.gate);
  }
};

// The same mixture in a form with as many components and at least the same terms.
Mixture widened(const Mixture& mixture, Form form);

// The gradient of the gate's ridge penalty, which treats all components alike. The penalty is half its dot product
// with the parameters.
Vector ridge_gradient(const Form& form, const Vector& parameters);

}  // namespace cldrf
