#pragma once

#include "membership/cluster_moments.hpp"
#include "terms/vocabulary.hpp"

namespace cldrf {

// What the user asked of the outcome model.
struct Specification {
  std::optional<std::vector<Powers>> powers;  // fixes the terms in the dose and the GPS
  bool with_covariates = true;                // false in the paper's model and in Hirano and Imbens's
  bool corrected_spread = false;              // the dose's variance has n - p degrees of freedom
};

// The terms that one cluster's outcome model must have, and those that it may have.
struct Repertoire {
  Terms required;
  std::vector<Ladder> optional;
  std::vector<Ladder> of_the_curve;  // also optional: a rung left out of these would bias the curve directly

  // Every term, and whatever is needed to average it over the rows.
  Terms all() const;
};

// `expected` is the mean and deviation of the dose model's linear predictor.
Repertoire repertoire_of(const Specification& specification, const Vocabulary& vocabulary, const Scaling& scaling,
                         const ClusterMoments& moments, const Standardisation& expected);

struct Choice {
  Indices straight;  // the chosen, without those that bend the curve
  Indices chosen;    // among all()
  Indices richer;    // the same, with the next rung of the curve's ladders
};

// `gram` is that of all() and the outcome.
Choice choose_terms(const Repertoire& repertoire, const Matrix& gram, double rows);

// Without the rungs far above those that a sample with this Gram matrix chooses.
Repertoire narrowed(Repertoire repertoire, const Matrix& gram, double rows);

}  // namespace cldrf
