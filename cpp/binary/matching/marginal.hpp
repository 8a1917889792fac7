#pragma once

#include "algebra/dense.hpp"
#include "binary/matching/model.hpp"

namespace cldrf::binary {

// The posterior of the logarithms of the lengthscales, the amplitude and the noise. The coefficients are integrated
// out, so its cost does not depend on the number of rows.
class Marginal {
 public:
  // From the Gram matrices of the rows to be fitted and of the treated.
  Marginal(const Process& process, Matrix fitted, Matrix treated);

  // The log density, and the mean and deviation of the model's average over the treated.
  Vector operator()(const Vector& logs) const;

  // Of the treated's outcomes, less `share` times what the model expects of them.
  double treated_variance(const Vector& logs, double share) const;

  // Combinations of a fitted row's columns: its weight in the average over the treated, and its residual.
  struct Influence {
    Vector weight, residual;
    double noise;  // the variance that the model gives every residual
  };

  Influence influence(const Vector& logs) const;

 private:
  // The coefficients' posterior at some hyperparameters.
  struct Given {
    double noise;
    Indices kept;
    Vector spreads;  // the kept coefficients' prior deviations, over the noise's
    DefiniteFactor factor;

    Vector whitened(const Vector& sums) const;
    Vector solve(const Vector& sums) const;
  };

  Given condition(const Vector& logs) const;
  Array prior_variances(const Vector& logs) const;
  double log_prior(const Vector& logs) const;

  const Process& process_;
  Matrix fitted_, treated_;
  Index one_, outcome_;  // their places in those
  Matrix squared_frequencies_;
  Array negligible_;  // each coefficient's prior variance, over the noise's, at which it is left out
};

}  // namespace cldrf::binary
