#pragma once

#include <map>

#include "search/folding.hpp"

namespace cldrf {

// The BIC of a fit to `sample`, for the outcome in the user's units.
double criterion_of(const Subsample& sample, const Fitted& fit);

// The best fit for each number of components, on one scale of the outcome. Fits are sought on a few rows, and then
// judged on the whole sample.
class Growth {
 public:
  using Fits = std::map<Index, Fitted>;  // by their number of components, from one up

  // Fits one component. The recording and the outcome's scale are those of `like`.
  Growth(const Subsample& sample, const Candidates& candidates, const Form& like, Index reach);

  // Of that first fit, to compare scales by.
  double single_criterion() const { return criterion_of(few_, sought_.at(1)); }

  // Adds components as far as BIC leads, and at least as far as `reach`.
  Fits explore();

 private:
  bool grow(const Fits& fits);
  void shrink();
  void offer(std::vector<Fitted> fits);
  void judge();
  bool in_contention(const Fitted& fit) const;
  Fitted refined(const Rows& rows, Fitted fit) const;

  Folding folding_;
  const Subsample& sample_ = folding_.sample();
  Subsample few_;
  const Candidates& candidates_ = folding_.candidates();
  Index reach_;
  Fits sought_, judged_;
  Indices unjudged_;
};

// The number of components of the best fit.
Index best_of(const Growth::Fits& fits);

}  // namespace cldrf
