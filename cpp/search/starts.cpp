#include "search/starts.hpp"

#include "base/sort.hpp"
#include "search/guesses.hpp"

namespace cldrf {
namespace {

constexpr Limits kShortRun{3, 1e-4}, kLongerRun{11, 5e-4};
constexpr Index kFinalists = 2;
constexpr double kHopeless = 0.15;  // in BIC per row behind the best start

bool alike_in_size(const Fitted& a, const Fitted& b) {
  Vector first = a.moments.sizes, second = b.moments.sizes;
  std::ranges::sort(first);
  std::ranges::sort(second);
  return (first - second).cwiseAbs().maxCoeff() < 0.002 * first.sum();
}

// Short runs from every partition, then longer ones from the best.
Fitted race(const Subsample& sample, const Form& form, const std::vector<Labels>& partitions) {
  std::vector<Fitted> fits(partitions.size());
  const auto rank = [&] {
    sort_by(fits, [](const Fitted& fit) { return std::pair(fit.collapsed(), -fit.moments.objective); });
  };
  sample.runtime.parallel_for(count_of(fits), [&](Index i) {
    fits[i] = run_em(rows_of(labelled(sample.table, partitions[i]), sample.scaling, sample.runtime), form, kShortRun);
  });
  rank();
  fits.resize(std::min(kFinalists, count_of(fits)));
  if (alike_in_size(fits.front(), fits.back())) fits.resize(1);
  sample.runtime.parallel_for(count_of(fits),
                              [&](Index i) { fits[i] = resume_em(sample.rows(), std::move(fits[i]), kLongerRun); });
  rank();
  return std::move(fits[0]);
}

Form straight_form(Form plain, const Candidates& candidates) {
  if (candidates.linear.size() <= 4) plain.gate = joined(plain.gate, candidates.linear);
  const Terms mean = plain.mean();
  plain.own = Form().own;
  plain.shared.assign(mean.begin() + 3, mean.end());
  return plain;
}

// Without spread or skew, which would stand in for the very structure that the new component is to find.
Form learnt_form(Form plain, const Form& smaller) {
  const Terms mean = joined(plain.mean(), smaller.mean());
  plain.shared.assign(mean.begin() + count_of(plain.own), mean.end());
  plain.gate = joined(plain.gate, smaller.gate);
  return plain;
}

}  // namespace

Form plain_form(const Form& like, Index components, double rows, const Candidates& candidates) {
  Form form{.components = components, .recording = like.recording, .logarithm = like.logarithm};
  form.own.push_back(squared(kDose));
  const Index terms = count_of(candidates.linear);
  const bool roomy = components > 1 && terms <= 12 && rows >= 12 * components * (terms + 2);
  for (const Term& term : candidates.linear) include(term, roomy || term.of_dose_alone() ? form.own : form.shared);
  form.shared = joined(form.shared, candidates.folded);
  if (roomy) form.gate = joined(form.gate, candidates.linear);
  return form;
}

std::vector<Fitted> grown(const Subsample& sample, Index components, const Mixture& smaller,
                          const Candidates& candidates) {
  const Labels by_outcome = by_rank(sample.column(kOutcome), components);
  std::vector<Labels> straight{by_outcome}, learnt;
  if (smaller.form.components == components - 1) {
    const Guesses guesses(sample, smaller);
    const Indices widest = guesses.widest(3);
    for (const double pivot : {0.0, -1.0, 1.0}) straight.push_back(guesses.split_by_slope(widest[0], pivot));
    if (widest.size() > 1)
      straight.insert(straight.end(), {guesses.split_by_slope(widest[1], 0), guesses.split_by_outcome()});
    straight.push_back(guesses.split_by_covariate(widest[0]));
    for (const Index k : widest) learnt.push_back(guesses.split_by_level(k));
    learnt.push_back(guesses.split_by_slope(widest[0], 0));
    for (const Labels& labels : guesses.split_off_tails()) learnt.push_back(labels);
  }
  if (count_of(learnt) < 5) learnt.push_back(by_outcome);
  const Form plain = plain_form(smaller.form, components, sample.weight(), candidates);
  std::vector<Fitted> fits(2);
  sample.runtime.parallel_for(2, [&](Index i) {
    fits[i] = i == 0 ? race(sample, straight_form(plain, candidates), straight)
                     : race(sample, learnt_form(plain, smaller.form), learnt);
  });
  sort_by(fits, [](const Fitted& fit) { return std::pair(fit.collapsed(), fit.bic()); });
  const bool hopeless =
      fits[1].collapsed() || fits[1].moments.objective < fits[0].moments.objective - kHopeless * sample.weight();
  if (hopeless || alike_in_size(fits[0], fits[1])) fits.pop_back();
  return fits;
}

Fitted shrunk(const Subsample& sample, const Mixture& larger) {
  const Guesses guesses(sample, larger);
  Form form = larger.form;
  std::vector<Labels> partitions;
  for (Index k = 0; k < larger.form.components; ++k) partitions.push_back(guesses.without(k));
  --form.components;
  return race(sample, form, partitions);
}

std::optional<Fitted> recrossed(const Subsample& sample, const Mixture& mixture) {
  const bool bends = std::ranges::count_if(mixture.form.own, &Term::of_dose_alone) > 1;
  const auto labels = bends ? Guesses(sample, mixture).swapped_where_touching() : std::nullopt;
  return labels ? std::optional(race(sample, mixture.form, {*labels})) : std::nullopt;
}

}  // namespace cldrf
