#pragma once

#include "absorption/solver.hpp"
#include "algebra/newton.hpp"
#include "smoothing/reserve.hpp"
#include "smoothing/sums.hpp"

namespace cldrf {

// A fit by penalised quasi-likelihood. It sees only sums: the caller takes the WorkingSums of step() and gives them to
// update(), until done().
class PenalisedFit : public PenalisedModel {
 public:
  Taper taper;
  double rows_per_weight = 1;  // unequal weights count for fewer rows than they add up to

  // After an update: all in the units of the Gram matrix.
  Matrix gram;       // of the terms and the working response
  Vector ridge;      // what the priors add to its diagonal
  Vector shrinkage;  // the expected square of ridge × coefficient, from which the smoothing's bias follows
  double noise = 0;  // its variance, or with a link the dispersion

  std::optional<EffectSolver> effects;  // if the rows have fixed effects

  // Starts a fit to rows like those of `table`. `exactly` holds the variances still after the first update, and runs
  // until the coefficients settle.
  void restart(const Table& table, bool exactly);
  // The next fit is to `growth` times the rows of the last, which lets it thin its Gram matrix.
  void thin(double growth);
  bool thinned() const { return chances_.size() > 0; }
  // If it is thinned, it can be so much more from a fit of the same terms to more rows. The variances stay, as those
  // that the pilot could not see would be lost.
  void start_from(PenalisedFit pilot, double growth);

  WorkingStep step() const;
  void update(const Matrix* sums);
  bool done() const { return done_; }

 private:
  void note_local_noise(const Matrix* sums);
  void choose_variances(const Matrix* sums);

  std::optional<Newton> newton_;  // at the present variances
  Vector chances_;
  Index updates_ = 0;
  bool with_units_ = false, exactly_ = false, done_ = false;
};

}  // namespace cldrf
