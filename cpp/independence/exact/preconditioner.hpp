#pragma once

#include "algebra/dense.hpp"
#include "independence/exact/kernel.hpp"

namespace cldrf::independence {

// The inverse of an approximation of K plus the ridge, over the free points: a randomly pivoted Cholesky factor, and a
// remainder that is independent between points, but for a Markov chain along the doses of those with equal covariates.
// Categories make many such points, and K is nearly singular among them.
class Preconditioner {
 public:
  Preconditioner(const Programme& programme, const Kernel& kernel, const Array& ridge, Runtime& runtime);

  // `free` is 1 for a point that may move and 0 for one held at zero.
  void restrict_to(const Array& free);

  Vector operator()(const Vector& residual) const;

 private:
  // A point's remainder is whitened as own × its value - carried × the previous point's.
  struct Link {
    Index previous = 0;           // itself, if it starts a chain
    double own = 0, carried = 0;  // zero unless it is free
  };

  Link link_between(Index point, Index previous) const;
  void add_to_capacitance(const Indices& points, double sign);

  const Kernel& kernel_;
  Indices chains_;  // of each point
  std::vector<Link> links_;
  Eigen::MatrixXf factor_, whitened_;  // Single precision halves the memory traffic, and only guides the search.
  Array variances_;                    // of the remainder
  double shared_;                      // the part of them that is added for a whole chain
  Matrix capacitance_;
  DefiniteFactor cholesky_;
};

}  // namespace cldrf::independence
