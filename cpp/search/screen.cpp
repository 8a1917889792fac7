#include "search/screen.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/stepwise.hpp"
#include "mixture/maximise.hpp"

namespace cldrf {
namespace {

// A quadratic model of the log-likelihood in coefficients laid out as copies of one list of terms.
struct Quadratic {
  Matrix curvature;
  Vector position, slope;
  Index copies;
};

// The first of `all` is the intercept. Returns the chosen terms, and the coefficients on them that come closest to the
// current fit.
std::pair<Terms, Vector> choose(const Quadratic& model, const Terms& all, const Terms& current,
                                const std::vector<Ladder>& ladders, double penalty, bool may_drop) {
  const Index size = model.position.size(), terms = count_of(all);
  Matrix gram = Matrix::Zero(size + 1, size + 1);
  gram.topLeftCorner(size, size) = model.curvature;
  const Vector right = model.curvature * model.position;
  gram.row(size).head(size) = right + model.slope;
  std::vector<Move> moves;
  for (const Ladder& ladder : ladders) {
    offer(ladder, all, 0, model.copies, true, moves);
    if (may_drop) offer(ladder, all, 0, model.copies, false, moves);
  }
  const Indices start = columns_in(current, all, 0, model.copies);
  const Indices kept = stepwise(gram, start, moves, {[](double squares) { return squares; }, penalty, size});
  Terms chosen;
  for (const Index column : kept) {
    if (column < terms) chosen.push_back(all[column]);
  }
  return {chosen, Cholesky(submatrix(model.curvature, kept)).solve(right(kept))};
}

// Each term has a shared coefficient, then a departure from it for each component but the first.
void choose_mean(const Fitted& fit, const Terms& all, const Moments& moments, const Candidates& candidates,
                 Form& form) {
  const Index terms = count_of(all), components = form.components;
  std::vector<Coefficient> coefficients;
  for (Index k = 0; k < components; ++k) {
    for (Index j = 0; j < terms; ++j) coefficients.push_back({j, k == 0 ? Coefficient::kShared : k});
  }
  std::vector<Move> moves;
  for (const Ladder& ladder : candidates.mean) {
    for (const bool enters : {true, false}) offer(ladder, all, 0, components, enters, moves);
    if (components > 1) offer(ladder, all, 0, 1, true, moves);
    offer(ladder, all, 1, components, false, moves);
  }
  for (const Terms& variable : candidates.variables) {
    for (const bool enters : {true, false}) offer({variable}, all, 1, components, enters, moves);
  }
  Indices start = columns_in(form.shared, all, 0, 1);
  std::ranges::copy(columns_in(form.own, all, 0, components), std::inserter(start, start.begin()));
  const double weight = moments.weight();
  const auto deviance = [&](double squares) { return weight * std::log(std::max(squares, 0.0) + 1e-3 * weight); };
  const Indices kept = stepwise(joint_gram(moments, coefficients), start, moves,
                                {deviance, fit.penalty(), static_cast<Index>(weight / 4)});
  form.own.clear();
  form.shared.clear();
  for (Index j = 0; j < terms; ++j) {
    if (j < 2 || place_of(terms + j, kept) >= 0) {
      form.own.push_back(all[j]);
    } else if (place_of(j, kept) >= 0) {
      form.shared.push_back(all[j]);
    }
  }
}

Form with_candidates(Form form, const Candidates& candidates) {
  const Terms mean = joined(form.mean(), terms_of(candidates.mean));
  form.shared.assign(mean.begin() + count_of(form.own), mean.end());
  if (form.components > 1) form.gate = joined(form.gate, terms_of(candidates.gate));
  form.spread = joined(form.spread, terms_of(candidates.spread));
  form.skewed = true;
  return form;
}

}  // namespace

Candidates candidates_of(const Subsample& sample, const Vocabulary& vocabulary) {
  const Ladder spline = oriented_splines(sample, kDose, sample.count() < 3000 ? 3 : 4);
  Candidates candidates{.mean = {{{squared(kDose)}}, spline},
                        .gate = {{{linear(kDose)}}, {{squared(kDose)}}},
                        .variables = vocabulary.variables,
                        .linear = joined({linear(kDose)}, vocabulary.linear)};
  for (const auto* ladders : {&vocabulary.covariates, &vocabulary.modifiers}) {
    candidates.mean.insert(candidates.mean.end(), ladders->begin(), ladders->end());
  }
  for (const Terms& variable : vocabulary.variables) candidates.gate.push_back({variable});
  for (const Index slot : vocabulary.curved) candidates.gate.push_back({{squared(slot)}});
  candidates.spread = candidates.gate;
  candidates.spread.push_back(spline);
  return candidates;
}

Screening screen(const Rows& rows, const Fitted& fit, const Candidates& every, bool may_prune_gate) {
  const Candidates candidates{within_reach(every.mean, fit.mixture.form.mean()), every.gate,
                              within_reach(every.spread, fit.mixture.form.spread), every.variables, every.linear};
  MomentPass pass;
  const Mixture& wide = pass.mixture = widened(fit.mixture, with_candidates(fit.mixture.form, candidates));
  const Moments moments = moments_of(rows, pass);
  Form form = fit.mixture.form;
  const Terms all = wide.form.mean();
  choose_mean(fit, all, moments, candidates, form);

  Vector gate;
  if (form.components > 1) {
    const Vector position = wide.parameters.segment(wide.form.gate_at(), moments.gate_slope.size());
    std::tie(form.gate, gate) = choose({moments.gate_curvature, position, moments.gate_slope, form.components - 1},
                                       wide.form.gate, form.gate, candidates.gate, fit.penalty(), may_prune_gate);
  }

  const Index size = count_of(wide.form.spread) + 1;
  Vector position = Vector::Zero(size);
  std::copy_n(wide.spread(), size - 1, position.data() + 1);
  const auto [terms, spread] =
      choose({scale_information(form) * moments.spread.topLeftCorner(size, size), position,
              moments.spread.col(size).head(size), 1},
             joined({{}}, wide.form.spread), joined({{}}, form.spread), candidates.spread, fit.penalty(), true);
  form.spread.assign(terms.begin() + 1, terms.end());

  Mixture proposal = widened(fit.mixture, form);
  proposal.parameters.head(form.scales_at()) = regress(joint_gram(moments, coefficients_of(form, all))).coefficients;
  proposal.parameters.segment(form.scales_at(), form.components).array() += spread[0];
  proposal.parameters.segment(form.gate_at(), gate.size()) = gate;
  proposal.parameters.segment(form.spread_at(), spread.size() - 1) = spread.tail(spread.size() - 1);

  // Given the mode, the two sides' squared scores differ with a variance of about half the rows.
  const double squares = moments.spread(size, 0) + moments.weight();
  return {proposal, square(2 * moments.above - squares) / (moments.weight() / 2)};
}

}  // namespace cldrf
