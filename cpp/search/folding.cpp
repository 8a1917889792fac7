#include "search/folding.hpp"

#include "search/constants.hpp"
#include "search/starts.hpp"

namespace cldrf {
namespace {

constexpr Index kMostUnfolded = 60;
constexpr Limits kFoldingRun{4, kSearchLimits.tol};  // the shared coefficients settle far sooner than the rest

}  // namespace

Folding::Folding(const Subsample& whole, const Candidates& every, const Form& like)
    : whole_(whole), scaling_(whole.scaling), sample_{whole.table, scaling_, whole.runtime}, candidates_(every) {
  Terms folded = every.linear;
  const Terms singled_out = joined({linear(kDose)}, terms_of({every.variables}));
  std::erase_if(folded, [&](const Term& term) { return place_of(term, singled_out) >= 0; });
  if (count_of(folded) <= kMostUnfolded) return;

  const Form plain = plain_form(like, 1, whole.weight(), every);
  const Mixture single = run_em(whole.rows(), Mixture{plain}, kFoldingRun).mixture;
  folded_ = std::move(folded);
  weights_.resize(count_of(folded_));
  Array::MapType index(sample_.table.allocate<double>(), whole.count());
  for (Index j = 0; j < weights_.size(); ++j) {
    weights_[j] = single.shared()[place_of(folded_[j], plain.shared)];
    index += weights_[j] * whole.column(folded_[j].first.slot);
  }
  candidates_.linear = singled_out;
  candidates_.folded = {linear(kCovariates + count_of(scaling_.covariates))};
  scaling_.covariates.push_back({.source = count_of(sample_.table.covariates)});
  sample_.table.covariates.push_back({index.data()});
}

void Folding::unfold(Fitted& fit) const {
  if (folded_.empty()) return;
  Form form = fit.mixture.form;
  const Index at = place_of(candidates_.folded[0], form.shared);
  form.shared.erase(form.shared.begin() + at);
  form.shared = joined(form.shared, folded_);
  Mixture mixture = widened(fit.mixture, form);
  mixture.parameters.segment(form.scales_at() - weights_.size(), weights_.size()) = fit.mixture.shared()[at] * weights_;
  const bool collapsed = fit.collapsed();
  fit = run_em(whole_.rows(), std::move(mixture), collapsed ? Limits{1} : kFoldingRun);
  if (collapsed) fit.run.ending = Ending::kCollapsed;
}

}  // namespace cldrf
