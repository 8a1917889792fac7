#pragma once

#include "search/screen.hpp"

namespace cldrf {

// A step of EM costs by the square of its terms. So where very many columns can only be shared, a search sees them as
// one: their part of a single regression. With fewer, it sees the sample as it is.
class Folding {
 public:
  // The regression has the recording and the outcome's scale of `like`.
  Folding(const Subsample& whole, const Candidates& every, const Form& like);
  Folding(const Folding&) = delete;

  const Subsample& sample() const { return sample_; }
  const Candidates& candidates() const { return candidates_; }

  // Gives each column its own coefficient again, and refits.
  void unfold(Fitted& fit) const;

 private:
  const Subsample& whole_;
  Scaling scaling_;
  Subsample sample_;
  Candidates candidates_;
  Terms folded_;
  Vector weights_;
};

}  // namespace cldrf
