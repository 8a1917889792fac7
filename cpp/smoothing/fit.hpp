#pragma once

#include "algebra/newton.hpp"
#include "smoothing/evidence.hpp"
#include "smoothing/model.hpp"

namespace cldrf {

// An outcome model with priors on its coefficients, and its fit by penalised quasi-likelihood. It sees only sums: the
// caller takes the WorkingSums of `model` and gives them to update(), until done().
class PenalisedFit {
 public:
  OutcomeModel model;
  Priors priors;
  Taper taper;
  double rows_per_weight = 1;  // unequal weights count for fewer rows than they add up to

  // After an update: all in the units of the Gram matrix.
  Matrix gram;       // of the terms and the working response
  Vector ridge;      // what the priors add to its diagonal
  Vector shrinkage;  // the expected square of ridge × coefficient, from which the smoothing's bias follows
  double noise = 0;  // its variance, or with a link the dispersion

  void add_free(const Term& term);
  // The columns' shapes matter only beside each other.
  void add_block(Index family, const Terms& terms, const std::vector<double>& shapes);

  // `exactly` holds the variances still after the first update, and runs until the coefficients settle.
  void restart(bool exactly);
  void update(const Matrix* sums);
  bool done() const { return done_; }

  // Of a penalised term: its prior variance over the variance of its estimate, were it alone with the free terms.
  double strength(Index term) const { return priors.variance(term) * information_[term]; }
  // Gives a block at least this strength in its first term.
  void revive(Index block, double strength);
  // Keeps the terms listed, in rising order.
  void keep(const Indices& terms);

 private:
  void add(const Term& term, const Priors::Column& prior);
  void normalise_new_blocks(const Matrix& counted, double rows);
  void choose_variances(const Matrix* sums);

  std::optional<Newton> newton_;  // at the present variances
  Vector information_;
  Index normalised_ = 0, updates_ = 0;
  bool exactly_ = false, done_ = false;
};

}  // namespace cldrf
