#pragma once

#include "absorption/within.hpp"

namespace cldrf {

// Finds the crossed effects of all columns at once: by conjugate gradients, with one pass for each step, or with few
// levels from their Gram matrix. The first column is the intercept, and the last the outcome. Run a pass with request()
// and give its Within sums to update(), until that is solved().
class EffectSolver {
 public:
  explicit EffectSolver(bool nested) : request_{nested} {}

  const Absorption& request() const { return request_; }
  // If not, the pass takes the columns as zeros.
  bool needs_columns() const { return steps_ == 0 || request_.solved(); }
  void update(const Matrix* sums);

  // The degrees of freedom that the effects take, times a row's weight.
  double freedom() const { return freedom_; }

 private:
  void start(const Matrix* sums);
  void solve_directly(const Matrix& minus_gram);
  void finish();

  Absorption request_;  // while solving, its effects are the search direction
  Matrix right_, solution_, residual_, moments_;
  Vector progress_;  // each column's squared residual, over the levels' weights
  double freedom_ = 0;
  Index steps_ = 0;
  bool direct_ = false;
};

// The table with its crossed effects numbered without gaps.
Table with_compact_levels(Table table);

}  // namespace cldrf
