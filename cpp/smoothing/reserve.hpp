#pragma once

#include <functional>

#include "smoothing/evidence.hpp"
#include "smoothing/model.hpp"

namespace cldrf {

// An outcome model with priors on its coefficients. A pass costs by the square of its terms, so those whose prior
// variance is slight wait in reserve.
class PenalisedModel {
 public:
  using Merit = std::function<double(Index family, double strength, double greatest_in_block)>;

  OutcomeModel model;
  Priors priors;

  void add_free(const Term& term);
  // The columns' shapes matter only beside each other. Those below `least_share` of the largest wait. A block that
  // waits whole has only its family's variance to call it in.
  void add_block(Index family, const Terms& terms, const std::vector<double>& shapes, double least_share);

  // Gives a block at least this strength in its first term.
  void revive(Index block, double strength);
  // Leaves in the model up to `most` penalised terms, whose merit is above one. Returns how many came in.
  Index select(const Merit& merit, Index most);

 protected:
  // Notes the sizes of the model's columns.
  void measure(const Matrix& gram, double rows);

  double rows_ = 0;  // that the last fit counted

 private:
  struct Candidate {
    Term term;
    Priors::Column prior;
    double coefficient = 0;
  };

  void add(const Candidate& candidate);
  std::vector<double> merits_of(const std::vector<Candidate>& candidates, const Merit& merit) const;

  std::vector<Candidate> reserve_;
};

}  // namespace cldrf
