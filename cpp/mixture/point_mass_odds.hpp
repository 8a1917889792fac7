#pragma once

#include "mixture/posterior.hpp"

namespace cldrf {

// What may move the odds of lying at a point mass in all components alike.
Terms point_mass_terms(Index covariates);

// The point mass's distance from a component's mean, in scales. `step` must have seen the point mass as the row's
// outcome.
Strip point_mass_distance(const Posterior& step, Index component);

// `pull` holds the coefficients of the signed and of the absolute distance.
Strip point_mass_odds(const Strip& log_odds, const double* pull, const Strip& distance);

// The odds that a row lies at one point mass rather than at none: each component's odds, weighted by the gate.
// Coefficients: each cluster's share, the two of the pull, then the intercept, the dose, its square and the covariates.
class PointMassOdds {
 public:
  struct Fit {
    Vector coefficients;
    Indices free;
    double deviance;
  };

  PointMassOdds(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of, Index mass);

  Index pull_at() const { return clusters_; }
  Index intercept_at() const { return clusters_ + 2; }
  Index size() const { return intercept_at() + count_of(chunks_[0].terms); }

  // The mean square of its rows' distances from each cluster's nearest component, in scales.
  Array squared_distances() const;

  // Maximum likelihood in the `free` coefficients.
  Fit fit(Vector start, const Indices& free) const;

  // The `forced` coefficients, and any of the pull, dose and covariates that BIC takes.
  Fit select(const Indices& forced, double penalty) const;

 private:
  struct Chunk {
    Strip at_mass, weight;
    Strips prior, distance, terms;
  };

  // The deviance, and the Gram matrix whose last column gives the scoring step.
  std::pair<double, Matrix> evaluate(const Vector& coefficients) const;

  Indices cluster_of_;
  Index clusters_;

  std::vector<Chunk> chunks_;
};

}  // namespace cldrf
