#pragma once

#include "algebra/dense.hpp"
#include "independence/exact/kernel.hpp"

namespace cldrf::independence {

// The inverse of a pivoted Cholesky approximation of K plus a diagonal, over the free points.
class Preconditioner {
 public:
  Preconditioner(const Kernel& kernel, const Array& ridge, Runtime& runtime);

  // `free` is 1 for a point that may move and 0 for one held at zero.
  void restrict_to(const Array& free);

  Vector operator()(const Vector& residual) const;

 private:
  Vector combination(const Eigen::VectorXf& coefficients) const;  // of the factor's first columns

  Eigen::MatrixXf factor_;  // Single precision halves the memory traffic, and only guides the search.
  Array precision_, free_;
  Matrix capacitance_;
  DefiniteFactor cholesky_;
};

}  // namespace cldrf::independence
