#pragma once

#include "algebra/newton.hpp"
#include "dose/model.hpp"

namespace cldrf {

// What Newton's method needs from a cluster's rows, for a model with a log link: three matrices that add.
enum NewtonSum { kNewtonCurvature, kNewtonSlope, kNewtonTotals, kNewtonSums };

// Adds a block's rows to them. `sums` start empty.
void add_newton_sums(const DoseModel& model, Block& block, const Strip& weight, Matrix* sums);

// Maximum likelihood for such a model. The caller sums the rows at model() until done().
class DoseNewton {
 public:
  // Starts from the linear regression in the Gram matrix of dose_terms().
  DoseNewton(const DoseLaw& law, const Matrix& gram);

  const DoseModel& model() const { return model_; }
  bool done() const { return newton_.converged(); }
  void update(const Matrix* sums);

 private:
  void step(const Matrix* sums);
  Newton from_model() const;

  double weight_, mean_;
  DoseModel model_;
  Newton newton_;  // in the coefficients, then the log spread
};

}  // namespace cldrf
