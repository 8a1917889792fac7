#pragma once

#include "mixture/posterior.hpp"
#include "rows/source.hpp"

namespace cldrf {

// A row's score for a parameter is a factor times a column, and a run of parameters shares one factor.
class ScoreFactors {
 public:
  struct Parameters {
    Index at;
    ColumnSpan columns;
  };

  explicit ScoreFactors(const Posterior& step);

  // The rows' scores, times their weights.
  void update();

  // The sum over components of shares[k] × the row's score were it known to be in component k. A row at a point mass
  // has a score for the gate alone.
  void update(const Strips& shares);

  // Gives each parameter's scores, or adds up its scores.
  void expand(Strips& scores) const;
  void add_to(double* gradient) const;

  // In the parameters' order: each component's mean, the shared mean, each scale, each gate, the spread and the skew.
  std::vector<Parameters> runs;
  Strips factors;

 private:
  const Posterior& step_;
  Strips shares_;
};

// The log-likelihood, then its gradient.
struct ScorePass final : Pass {
  Mixture mixture;
  CLDRF_FIELDS(mixture)

  Sums sum(Blocks& blocks) const override;
};

struct Slope {
  double objective, log_likelihood;
  Vector gradient;
};

// With the gate's ridge.
Slope slope_of(const Rows& rows, const Mixture& mixture);

}  // namespace cldrf
