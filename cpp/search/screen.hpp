#pragma once

#include "mixture/em.hpp"
#include "terms/vocabulary.hpp"

namespace cldrf {

// The terms that a mixture's form may take or leave.
struct Candidates {
  std::vector<Ladder> mean, gate, spread;
  std::vector<Terms> variables;  // whose effects may be each component's own
  Terms linear;                  // the dose and the covariates
  Terms folded;                  // an index of further covariates, which is always shared
};

Candidates candidates_of(const Subsample& sample, const Vocabulary& vocabulary);

struct Screening {
  Mixture proposal;   // in the form that one pass's sums favour
  double skew_score;  // about what skewed noise would take off the deviance
};

// Scores every candidate term from one pass at the current assignment (structural EM: Friedman, 1998).
Screening screen(const Rows& rows, const Fitted& fit, const Candidates& candidates, bool may_prune_gate);

}  // namespace cldrf
