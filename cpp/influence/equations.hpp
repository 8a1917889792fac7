#pragma once

#include "algebra/leverage.hpp"
#include "curves/cluster.hpp"
#include "curves/counterfactual.hpp"

namespace cldrf {

// Where each of a cluster's estimating equations lies. They come in the order in which they are solved.
struct Layout {
  Index spread, outcome, averages, expected_knots, size;  // the dose model's coefficients come first

  explicit Layout(const Estimate& estimate);
};

// A cluster's estimating equations, row by row: weighted by membership, each adds up to zero at the estimate, or to
// what the penalty takes.
class Equations {
 public:
  Equations(const Estimate& estimate, const Leverage& leverage, const Standardisation& outcome, Block& block,
            bool with_units);

  // The first reading of the rows, which a nested fixed effect needs.
  void note(const Strip& weight);

  void evaluate(Strips& out) { evaluate(0, 0, true, out); }

  // With the dose model's linear predictor and log spread moved by these amounts. Without a GPS in the outcome model,
  // only the dose model's own equations matter, and `out` has no others.
  void evaluate_moved(double shift, double stretch, Strips& out) { evaluate(shift, stretch, with_gps_, out); }

  // The outcome model's columns, and each row's weight in their Gram matrix, after evaluate().
  const Columns& terms() const { return terms_; }
  const Strip& working_weight() const { return working_weight_; }

  // Each row's leverage at a weight of one, after evaluate().
  Strip leverage() const;

 private:
  void evaluate(double shift, double stretch, bool all, Strips& out);
  Columns terms_and_outcome() const;
  void add_sampled_effects(const Strip& taper, const Strip& residual, Strip* out) const;
  void evaluate_averages(const DoseModel& dose, Strip* out);

  const Estimate& estimate_;
  Standardisation outcome_;
  Layout layout_;
  Block& block_;
  Counterfactuals model_;
  std::optional<Within> within_;
  Columns terms_;  // less any fixed effects
  bool with_gps_, with_units_;
  const Leverage& leverage_;
  Strip working_weight_;
};

}  // namespace cldrf
