#pragma once

#include "algebra/leverage.hpp"
#include "curves/outcome.hpp"

namespace cldrf {

// The curve's basis functions whose coefficients are averages over the rows' covariates.
Indices averaged_basis(const Cluster& cluster);

// Where each of a cluster's estimating equations lies. They come in the order in which they are solved.
struct Layout {
  Index spread, outcome, averages, expected_knots, size;  // the dose model's coefficients come first

  explicit Layout(const Cluster& cluster);
};

// A cluster's estimating equations, row by row: weighted by membership, each adds up to zero at the estimate.
class Equations {
 public:
  Equations(const Estimate& estimate, Block& block);

  // With the dose model's linear predictor and log spread moved by these amounts.
  void evaluate(double shift, double stretch, Strips& out);

  // Each row's leverage at a weight of one, after evaluate().
  Strip leverage() const { return leverage_(design_.columns()); }

 private:
  const Cluster& cluster_;
  Layout layout_;
  Block& block_;
  Design design_, averaged_;
  Indices averaged_basis_;
  Matrix to_coefficient_;
  Leverage leverage_;
};

}  // namespace cldrf
