#pragma once

#include "base/fields.hpp"
#include "rows/subsample.hpp"

namespace cldrf {

// A floor or a top code: a row there says only that its outcome would have been as far out or further.
struct CensoringLimit {
  double value = 0;
  double side = 1;  // one above the other rows, minus one below
  CLDRF_FIELDS(value, side)

  auto reached_by(const auto& outcome) const { return side * (outcome - value) > -1e-9; }
};

// How the outcome was written down, in standardised units.
struct Recording {
  std::vector<double> point_masses;  // values on which many rows lie for reasons of their own
  double step = 0;                   // to which the other values are rounded
  std::vector<CensoringLimit> censoring;
  CLDRF_FIELDS(point_masses, step, censoring)

  // Keeps components from settling on the steps of a rounded outcome.
  double least_scale() const { return std::max(0.6 * step, 1e-5); }
};

// With no censoring: every value that many rows share is a point mass.
Recording recording_of(const Subsample& sample);

// The rows that are at no point mass.
Subsample without_point_masses(const Subsample& sample, const Recording& recording);

}  // namespace cldrf
