#include "mixture/model.hpp"

namespace cldrf {

Indices Form::covariates(Index count) const {
  Indices used(count, -1);
  for (const Terms* terms : {&own, &shared, &gate, &spread}) {
    for (const Term& term : *terms) {
      for (const Index j : {term.first.slot - kCovariates, term.second.slot - kCovariates}) {
        if (j >= 0) used[j] = j;
      }
    }
  }
  std::erase(used, -1);
  return used;
}

Mixture widened(const Mixture& mixture, Form form) {
  const Form& old = mixture.form;
  Mixture wide{std::move(form)};
  const auto carry = [&](const Terms& from, const double* values, const Terms& to, const double* destination) {
    for (Index j = 0; j < count_of(from); ++j) {
      const Index place = place_of(from[j], to);
      if (place >= 0) wide.parameters[destination - wide.parameters.data() + place] = values[j];
    }
  };
  for (Index k = 0; k < old.components; ++k) {
    carry(old.own, mixture.own(k), wide.form.own, wide.own(k));
    carry(old.shared, mixture.shared(), wide.form.own, wide.own(k));
    if (k > 0) carry(old.gate, mixture.gate(k), wide.form.gate, wide.gate(k));
    wide.parameters[wide.form.scales_at() + k] = mixture.parameters[old.scales_at() + k];
  }
  carry(old.shared, mixture.shared(), wide.form.shared, wide.shared());
  carry(old.spread, mixture.spread(), wide.form.spread, wide.spread());
  if (wide.form.skewed) wide.parameters[wide.form.skew_at()] = mixture.skew();
  return wide;
}

Vector ridge_gradient(const Form& form, const Vector& parameters) {
  const Index terms = count_of(form.gate);
  const Eigen::Map<const Matrix> gate(parameters.data() + form.gate_at(), terms, form.components - 1);
  const Vector mean = gate.rowwise().sum() / form.components;
  Vector gradient = Vector::Zero(form.size());
  for (Index k = 0; k < gate.cols(); ++k)
    gradient.segment(form.gate_at() + k * terms, terms) = kGateRidge * (gate.col(k) - mean);
  return gradient;
}

}  // namespace cldrf
