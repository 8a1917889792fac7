#include "curves/repertoire.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/stepwise.hpp"

namespace cldrf {
namespace {

constexpr double kRowsPerTerm = 5;
constexpr double kRowsForFolds = 1000;
// Shares of BIC's penalty: a rung that the curve lacks is a bias.
constexpr double kFirstBend = 0.65, kFurtherBend = 0.45;

Index spline_rungs(double rows) {
  return (rows >= 30) + (rows >= 70) + (rows >= 140) + (rows >= 2000) + (rows >= 200000);
}

// Each rung has the products of two ladders' terms that reach that high and no higher.
Ladder tensor(const Ladder& first, const Ladder& second) {
  Ladder ladder(first.empty() || second.empty() ? 0 : std::max(first.size(), second.size()));
  for (Index i = 0; i < count_of(first); ++i) {
    for (Index j = 0; j < count_of(second); ++j) {
      for (const Term& term : second[j])
        ladder[std::max(i, j)] = joined(ladder[std::max(i, j)], times({first[i]}, term.first)[0]);
    }
  }
  return ladder;
}

// Confounding acts through the expected dose, so however many covariates there are, the model needs to bend and to
// interact with the dose along that one direction only.
void add_expected_dose(const ClusterMoments& moments, const Standardisation& expected, Repertoire& repertoire) {
  const double rows = moments.size.effective;
  const Factor straight{kExpected, 1, expected.centre}, bent{kExpected, 2, expected.centre};
  const auto quantile = [&](double share) { return expected.restore(std::log(share / (1 - share)) / 2.2); };
  repertoire.optional.push_back({{{bent}}});
  repertoire.optional.push_back(spline_ladder(kExpected, quantile, rows, std::min<Index>(spline_rungs(rows / 10), 2)));
  repertoire.of_the_curve.push_back({{{{kDose}, straight}}, {{{kDose, 2}, straight}}});
  if (rows >= 300) repertoire.optional.push_back({{{{kDose}, bent}}, {{{kDose, 2}, bent}}});
  repertoire.optional.push_back(
      times(spline_ladder(kDose, moments.doses, rows, std::min<Index>(spline_rungs(rows / 60), 3)), straight));
  if (rows < kRowsForFolds) return;
  // A surface that folds, as at a floor, bends in both directions at once.
  const Index rungs = rows < 20 * kRowsForFolds ? 1 : 2;
  const Ladder along = spline_ladder(kExpected, quantile, rows, rungs);
  repertoire.optional.push_back(times(along, {kDose}));
  repertoire.optional.push_back(tensor(spline_ladder(kDose, moments.doses, rows, rungs), along));
}

bool is_fold(const Ladder& ladder) {
  return !ladder.empty() && ladder[0][0].second.slot == kExpected && ladder[0][0].second.power == 0;
}

bool along_expected_dose(const Ladder& ladder) {
  return !ladder.empty() && ladder[0][0].other_part().first.slot == kExpected;
}

// Without the columns that depend on those before them.
Indices independent(const Matrix& gram, const Indices& columns) {
  Indices kept = Cholesky(submatrix(gram, columns)).kept();
  for (Index& column : kept) column = columns[column];
  return kept;
}

}  // namespace

Terms Repertoire::all() const {
  Terms terms = joined(joined(required, terms_of(of_the_curve)), terms_of(optional));
  for (Index j = 0; j < count_of(terms); ++j) {
    if (const Term other = terms[j].other_part(); other.first.slot != kGps) include(other, terms);
  }
  return terms;
}

Repertoire repertoire_of(const Specification& specification, const Vocabulary& vocabulary, const Scaling& scaling,
                         const ClusterMoments& moments, const Standardisation& expected) {
  Repertoire repertoire{named_terms(specification.powers.value_or(std::vector<Powers>{{1, 0}, {0, 1}}), scaling.dose)};
  if (!specification.with_covariates) return repertoire;
  const bool has_dose = place_of(linear(kDose), repertoire.required) >= 0;
  repertoire.required = joined(repertoire.required, intercept_and_covariates(count_of(scaling.covariates)));
  repertoire.optional = vocabulary.covariates;
  for (const Ladder& ladder : vocabulary.modifiers) {
    if (has_dose) repertoire.optional.push_back({ladder[0]});
  }
  if (specification.powers) return repertoire;
  const double rows = moments.size.effective;
  repertoire.of_the_curve = {{{squared(kDose)}}, spline_ladder(kDose, moments.doses, rows, spline_rungs(rows))};
  if (expected.scale > 1e-4) add_expected_dose(moments, expected, repertoire);
  return repertoire;
}

Repertoire narrowed(Repertoire repertoire, const Matrix& gram, double rows) {
  const Terms all = repertoire.all();
  Terms used;
  for (const Index column : choose_terms(repertoire, gram, rows).chosen) used.push_back(all[column]);
  const Index ahead = joined(repertoire.required, used).size() > repertoire.required.size() ? 2 : 1;
  if (ahead == 1) std::erase_if(repertoire.optional, is_fold);
  repertoire.optional = within_reach(repertoire.optional, used, ahead);
  repertoire.of_the_curve = within_reach(repertoire.of_the_curve, used, ahead);
  return repertoire;
}

Choice choose_terms(const Repertoire& repertoire, const Matrix& gram, double rows) {
  const Terms all = repertoire.all();
  const double rounding = 1e-12 * gram(all.size(), all.size()) + 1e-200;
  const auto select = [&](const Indices& start, const std::vector<Move>& moves, double penalty) {
    const auto deviance = [&](double squares) { return rows * std::log(std::max(squares, 0.0) + rounding); };
    return stepwise(gram, start, moves, {deviance, penalty, static_cast<Index>(rows / kRowsPerTerm)});
  };
  std::vector<Move> climbs, moves;
  for (const Ladder& ladder : repertoire.of_the_curve) offer(ladder, all, 0, 1, true, climbs);
  for (const auto* ladders : {&repertoire.of_the_curve, &repertoire.optional}) {
    for (const Ladder& ladder : *ladders) {
      for (const bool enters : {true, false}) offer(ladder, all, 0, 1, enters, moves);
    }
  }
  const Indices by_bic = select(columns_in(repertoire.required, all), moves, std::log(rows));
  const Terms bends = terms_of(repertoire.of_the_curve);
  const auto is_bend = [&](Index column) { return place_of(all[column], bends) >= 0; };
  const bool bent = std::ranges::any_of(by_bic, is_bend);
  // Where the response bends, the confounding is likely to bend with it.
  std::vector<Ladder> further = repertoire.of_the_curve;
  if (bent) std::ranges::copy_if(repertoire.optional, std::back_inserter(further), along_expected_dose);
  const Indices chosen = select(by_bic, climbs, std::max(std::log(rows), 6.5) * (bent ? kFurtherBend : kFirstBend));
  Indices straight = chosen, richer = chosen;
  std::erase_if(straight,
                [&](Index column) { return is_bend(column) || (!bends.empty() && all[column] == linear(kGps)); });
  for (const Ladder& ladder : further) {
    const auto next =
        std::ranges::find_if(ladder, [&](const Terms& rung) { return place_of(place_of(rung[0], all), chosen) < 0; });
    if (next == ladder.end() || count_of(richer) + count_of(*next) > rows / 2) continue;
    std::ranges::copy(columns_in(*next, all), std::back_inserter(richer));
  }
  return {straight, independent(gram, chosen), independent(gram, richer)};
}

}  // namespace cldrf
