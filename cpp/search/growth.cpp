#include "search/growth.hpp"

#include "search/constants.hpp"
#include "search/refine.hpp"
#include "search/starts.hpp"

namespace cldrf {
namespace {

constexpr Index kStartRows = 3000, kStartRowsPerTerm = 20;  // on which fits are sought, whichever is more
// Among few rows, many clear clusters may show no gain until all are there. So this many are tried, if each has rows.
constexpr Index kFewRows = 500, kTriedAmongFew = 6, kRowsOfEach = 30;
constexpr Index kSettling = 4;       // iterations before a form is screened
constexpr double kLeastGain = 0.05;  // in log-likelihood, for a refinement's loop to go on
// Behind the best fit by far more than a finer form could gain: in BIC per row, and in parameters beside that.
constexpr double kOutOfContention = 0.2, kSpareParameters = 10;

auto merit(const Fitted& fit) { return std::pair(fit.collapsed(), fit.bic()); }

// Whether the fit is the best so far with its number of components.
bool keep_if_better(Fitted fit, Growth::Fits& fits) {
  const auto entry = fits.find(fit.mixture.form.components);
  const bool better = entry == fits.end() || merit(fit) < merit(entry->second);
  if (better) fits[fit.mixture.form.components] = std::move(fit);
  return better;
}

}  // namespace

Index best_of(const Growth::Fits& fits) {
  return std::ranges::min_element(fits, {}, [](const auto& entry) { return merit(entry.second); })->first;
}

double criterion_of(const Subsample& sample, const Fitted& fit) {
  return fit.bic() - 2 * log_jacobian(sample, fit.mixture.form.recording, fit.mixture.form.logarithm);
}

Growth::Growth(const Subsample& sample, const Candidates& candidates, const Form& like, Index reach)
    : folding_(sample, candidates, like),
      few_(spaced_rows(sample_, std::max(kStartRows, kStartRowsPerTerm * count_of(sample.scaling.covariates)))),
      reach_(reach) {
  offer({run_em(few_.rows(), Mixture{plain_form(like, 1, few_.weight(), candidates_)}, kSearchLimits)});
}

Growth::Fits Growth::explore() {
  grow(sought_);
  shrink();
  do {
    judge();
  } while (grow(judged_));
  if (best_of(judged_) != best_of(sought_)) shrink(), judge();
  sample_.runtime.parallel_for(count_of(judged_), [&](Index i) { folding_.unfold(judged_.at(i + 1)); });
  return std::move(judged_);
}

// Adds components until a few more than the best of `fits` have been tried. False if they had been already.
bool Growth::grow(const Fits& fits) {
  const Index least = sample_.count() < kFewRows ? std::min(kTriedAmongFew, sample_.count() / kRowsOfEach) : 0,
              before = count_of(sought_);
  while (count_of(sought_) < std::max(reach_, std::clamp(best_of(fits) + kPatience, least, kMostComponents))) {
    const Index components = count_of(sought_) + 1;
    Index last = components - 1;
    while (last > 1 && sought_[last].collapsed()) --last;
    few_.runtime.announce("Searching, with " + std::to_string(components) + " components");
    offer(grown(few_, components, sought_[last].mixture, candidates_));
    if (sought_[components].collapsed()) continue;
    if (auto other = recrossed(few_, sought_[components].mixture)) offer({std::move(*other)});
  }
  return count_of(sought_) > before;
}

// A larger fit often holds a smaller one that no start reached.
void Growth::shrink() {
  const auto best = [&] { return best_of(judged_.empty() ? sought_ : judged_); };
  for (Index components = std::min(best() + 1, count_of(sought_)); components > 1 && components >= best();
       --components) {
    if (sought_[components].collapsed() || (components == 2 && best() != 2)) continue;
    if (Fitted smaller = shrunk(few_, sought_[components].mixture); in_contention(smaller)) offer({std::move(smaller)});
  }
}

bool Growth::in_contention(const Fitted& fit) const {
  return fit.mixture.form.components == reach_ || fit.bic() < sought_.at(best_of(sought_)).bic() +
                                                                  kOutOfContention * few_.weight() +
                                                                  kSpareParameters * fit.penalty();
}

Fitted Growth::refined(const Rows& rows, Fitted fit) const {
  if (!fit.converged()) fit = resume_em(rows, std::move(fit), {kSettling, kSearchLimits.tol});
  return fit.collapsed() ? fit
                         : refine(rows, std::move(fit), candidates_,
                                  {kSearchLimits.max_iter, std::max(kLeastGain / sample_.count(), *kSearchLimits.tol)});
}

void Growth::offer(std::vector<Fitted> fits) {
  few_.runtime.parallel_for(count_of(fits), [&](Index i) { fits[i] = refined(few_.rows(), std::move(fits[i])); });
  for (Fitted& fit : fits) {
    const Index components = fit.mixture.form.components;
    if (keep_if_better(std::move(fit), sought_)) include(components, unjudged_);
  }
}

void Growth::judge() {
  const Rows rows = sample_.rows();
  std::ranges::sort(unjudged_, std::greater());  // the longest work first
  std::vector<Fitted> fits(unjudged_.size());
  sample_.runtime.parallel_for(count_of(fits), [&](Index i) {
    const Fitted& sought = fits[i] = sought_.at(unjudged_[i]);
    if (few_.count() == sample_.count()) return;
    const bool contends = in_contention(sought);
    fits[i] = run_em(rows, sought.mixture, {contends ? 1 : 2, kSearchLimits.tol});
    if (contends) fits[i] = refined(rows, std::move(fits[i]));
  });
  for (Fitted& fit : fits) keep_if_better(std::move(fit), judged_);
  unjudged_.clear();
}

}  // namespace cldrf
