#pragma once

#include "algebra/newton.hpp"
#include "smoothing/evidence.hpp"
#include "smoothing/sums.hpp"

namespace cldrf {

// An outcome model with priors on its coefficients, and its fit by penalised quasi-likelihood. It sees only sums: the
// caller takes the WorkingSums of step() and gives them to update(), until done().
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
  // The columns' shapes matter only beside each other. Those below `least_share` of the largest wait in reserve.
  // A block that waits whole has only its family's variance to call it in.
  void add_block(Index family, const Terms& terms, const std::vector<double>& shapes, double least_share);

  // `exactly` holds the variances still after the first update, and runs until the coefficients settle.
  void restart(bool exactly);
  // The next fit is to `growth` times the rows of the last, which lets it thin its Gram matrix.
  void thin(double growth);
  WorkingStep step(bool with_units) const;
  void update(const Matrix* sums);
  bool done() const { return done_; }

  // Of a penalised term: its prior variance over the variance of its estimate, were it alone with the free terms.
  double strength(Index term) const { return priors.variance(priors.columns[term]) * information_[term]; }
  // Gives a block at least this strength in its first term.
  void revive(Index block, double strength);
  // Moves penalised terms between the model and the reserve. `merit` sees a term's family, its strength and the
  // greatest in its block. Up to `most` terms with a merit above one are then in the model. Returns how many came in.
  Index select(const std::function<double(Index family, double strength, double of_block)>& merit, Index most);

 private:
  struct Candidate {
    Term term;
    Priors::Column prior;
    double information = 0, coefficient = 0, squares = 0;  // the first is zero until the term has been in a fit
  };

  void add(const Candidate& candidate);
  void note_local_noise(const Matrix& score_squares);
  void normalise_new_blocks(const Matrix& counted);
  void choose_variances(const Matrix* sums);

  std::optional<Newton> newton_;  // at the present variances
  std::vector<Candidate> reserve_;
  std::vector<double> information_, squares_;
  std::vector<bool> normalised_;  // of each block
  double rows_ = 0;
  Vector chances_;
  Index updates_ = 0;
  bool exactly_ = false, done_ = false;
};

}  // namespace cldrf
