#pragma once

#include "algebra/least_squares.hpp"
#include "algebra/strip.hpp"

namespace cldrf {

// The diagonal of a regression's hat matrix.
class Leverage {
 public:
  Leverage() = default;
  explicit Leverage(const Cholesky& gram);

  // z' gram⁻¹ z in each row of the design: its leverage at a weight of one.
  Strip operator()(const Columns& design) const;

 private:
  Index size_ = 0;
  Matrix panels_;  // each column holds a few rows of the whitening, interleaved
};

// HC2's factor on a residual: a row pulls the fit towards itself, so its residual is too small. Leverage counts up to
// `most`.
Strip hc2_factor(const Strip& leverage, double most = 1 - 1e-10);

}  // namespace cldrf
