#pragma once

#include "rows/source.hpp"
#include "smoothing/link.hpp"
#include "terms/feature.hpp"

namespace cldrf {

// Rows far outside the bulk of the doses lose their weight in a regression, so that they cannot bend the curve inside
// it. A weight that depends on the dose alone adds no bias.
struct Taper {
  double low = 0, high = 0;
  double rate = 0;  // a row whose distance from them is the inverse of this keeps half its weight
  CLDRF_FIELDS(low, high, rate)

  // From the 1% and the 99% dose.
  static Taper between(double low, double high);

  Strip weight(const Strip& dose) const;
};

// A regression of the outcome on the dose and the covariates.
struct OutcomeModel {
  Features features;
  Terms terms;
  Vector coefficients;
  Link link = Link::kIdentity;
  CLDRF_FIELDS(features, terms, coefficients, link)

  bool is_noise(const Term& term) const;
  // The coefficients, with zeros for the terms that are noise.
  Vector systematic() const;
  bool uses(Index slot) const;
};

}  // namespace cldrf
