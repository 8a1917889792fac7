#pragma once

#include "mixture/model.hpp"
#include "rows/source.hpp"

namespace cldrf {

// The E-step: each row's posterior, and the sufficient statistics that the M-step needs.
struct MomentPass final : Pass {
  Mixture mixture;
  bool from_labels = false;
  bool with_curvature = true;  // of the gate
  bool pooled = false;         // the shared terms' products with each other are summed once, into the first component's
  CLDRF_FIELDS(mixture, from_labels, with_curvature, pooled)

  Sums sum(Blocks& blocks) const override;
};

struct Moments {
  double objective;  // the log-likelihood less the gate's ridge
  double log_likelihood;
  double above;               // the squared standard scores of the rows above their mode
  Vector sizes, trusted;      // each component's weight, before and after heavy tails discount it
  Vector censored;            // under censoring, each component's censored weight
  Vector squares;             // if pooled, each component's squared standard scores
  std::vector<Matrix> means;  // each component's Gram matrix of the mean's terms and the outcome
  Matrix spread;              // Gram matrix of one, the spread's terms and the excess of squared standard scores
  Vector gate_slope;
  Matrix gate_curvature;

  double weight() const { return sizes.sum(); }
  double mean_outcome(Index k) const { return means[k](means[k].rows() - 1, 0) / (means[k](0, 0) + 1e-300); }
};

Moments moments_of(const Rows& rows, const MomentPass& pass);

// A coefficient of the mean: a column of Moments::means, for one component or for all.
struct Coefficient {
  static constexpr Index kShared = -1;
  Index column, component;
};

// The lower triangle of the Gram matrix of the components' joint regression, with the outcome last.
Matrix joint_gram(const Moments& moments, const std::vector<Coefficient>& coefficients);

// The mean's coefficients of `form`, in the parameters' order: among its own columns, or among those `summed`.
std::vector<Coefficient> coefficients_of(const Form& form);
std::vector<Coefficient> coefficients_of(const Form& form, const Terms& summed);

}  // namespace cldrf
