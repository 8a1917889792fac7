#pragma once

#include "base/fields.hpp"
#include "rows/table.hpp"

namespace cldrf {

struct Standardisation {
  double centre = 0, scale = 1;
  CLDRF_FIELDS(centre, scale)

  auto standardise(const auto& raw) const { return (raw - centre) * (1 / scale); }
  auto restore(const auto& standard) const { return centre + scale * standard; }
};

struct Covariate {
  Index source = 0;  // its place among the table's covariates
  Standardisation standardisation;
  bool binary = false;
  CLDRF_FIELDS(source, standardisation, binary)
};

// How a table's rows enter every sum.
struct Scaling {
  Standardisation outcome, dose;
  std::vector<Covariate> covariates;
  double weight = 1;  // makes the weights add up to the effective number of rows
  CLDRF_FIELDS(outcome, dose, covariates, weight)
};

// A mean and standard deviation that a few wild values do not move. `scale` is zero for a constant.
Standardisation robust_standardisation(const Array& values);

Array values_of(const Variable& variable, Index rows);

Scaling scaling_of(const Table& sample);

}  // namespace cldrf
