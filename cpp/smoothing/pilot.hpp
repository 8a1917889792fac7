// A penalised fit on a sample in memory, which decides the terms of the fit to all rows.
#pragma once

#include "dose/model.hpp"
#include "rows/subsample.hpp"
#include "smoothing/fit.hpp"

namespace cldrf {

// Fits models to one sample's rows, all with the same taper and numbering of the features.
class Pilot {
 public:
  // The dose model is needed only if a term has the GPS.
  explicit Pilot(const std::optional<DoseModel>& dose) : dose_(dose) {}

  void settle(PenalisedFit& fit, const Subsample& sample);

  // Refits while the variances call for finer terms.
  void refine(PenalisedFit& fit, const Subsample& sample);

 private:
  struct Summed {
    Terms terms;
    Matrix gram;
  };

  Sums sums_reusing_products(WorkingStep step, const Subsample& sample);

  const std::optional<DoseModel>& dose_;
  std::vector<Summed> summed_;  // by earlier passes
};

// Takes the terms that count among `growth` times the sample's rows. Returns how many came in.
Index select_terms(PenalisedFit& fit, double growth);

// Each row's residual times its weight.
Array weighted_residuals(const PenalisedFit& fit, const Subsample& sample, const std::optional<DoseModel>& dose);

// Each row's weighted sum of terms.
Array combination(const Subsample& sample, const Features& features, const Terms& terms, const Vector& weights);

}  // namespace cldrf
