#include "smoothing/model.hpp"

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

[[gnu::flatten]] void add_squares(const Columns& columns, const Strip& weight, Index rows, Matrix& sums) {
  for (Index j = 0; j < count_of(columns); ++j)
    sums(j) +=
        sum_of_lanes(rows, [&, x = lanes_of(*columns[j])](Index i) { return lanes_of(weight)[i] * x[i] * x[i]; });
}

}  // namespace

Strip Taper::weight(const Strip& dose) const {
  return (1 + (rate * (low - dose).max(dose - high).max(0.0)).square().square().square()).inverse();
}

bool OutcomeModel::is_noise(const Term& term) const {
  return term.first.feature >= 0 && features[term.first.feature].kind == FeatureKind::kRandomLevels;
}

Vector OutcomeModel::systematic() const {
  Vector kept = coefficients;
  for (Index j = 0; j < kept.size(); ++j) kept[j] *= !is_noise(terms[j]);
  return kept;
}

bool OutcomeModel::uses(Index slot) const {
  const auto is_it = [&](const Factor& factor) { return factor.slot == slot && factor.feature < 0; };
  return std::ranges::any_of(terms, [&](const Term& term) { return is_it(term.first) || is_it(term.second); });
}

WorkingSums::WorkingSums(const OutcomeModel& model, const Taper& taper, const Standardisation& outcome, bool with_units,
                         Matrix* sums)
    : model_(model), taper_(taper), outcome_(outcome), sums_(sums) {
  const Index size = count_of(model.terms) + 1;
  sums[kGram].setZero(size, size);
  sums[kTotals].setZero(kTotalCount, 1);
  if (with_units) sums[kBetweenUnits].setZero(size, size), unit_totals_ = zero_strips(size);
}

void WorkingSums::add(const Columns& all, const Block& block, const Strip& whole) {
  Columns columns(all.begin(), all.begin() + count_of(model_.terms));
  Strip weight = whole, working = response_of(model_.link, outcome_, block[kOutcome]);
  if (taper_.rate > 0) weight *= taper_.weight(block[kDose]);
  Matrix& totals = sums_[kTotals];
  totals(kWeight) += weight.sum();
  Matrix& scores = sums_[kScoreSquares];
  const Strip response = working;
  Strip predictor, mean, slope, residual;
  if (model_.link != Link::kIdentity || scores.size() > 0) {
    combine(columns, model_.coefficients.data(), predictor);
    inverse_link(model_.link, predictor, mean, slope);
    residual = response - mean;
  }
  if (scores.size() > 0) add_squares(columns, (weight * residual).square(), block.rows, scores);
  if (model_.link != Link::kIdentity) {
    // For the logit the variances are so estimated that the dispersion of a yes/no outcome is exactly one.
    const bool logit = model_.link == Link::kLogit;
    const Strip cumulant = logit ? Strip(predictor.max(0.0) - mean.max(1 - mean).log()) : mean;
    totals(kQuasiLikelihood) += (weight * (response * predictor - cumulant)).sum();
    totals(kSquares) += (weight * residual.square()).sum();
    totals(kVariances) += (weight * (logit ? Strip(residual.square() + response * (1 - response)) : mean)).sum();
    working = predictor + residual / slope;
    weight *= slope;
  }
  columns.push_back(&working);
  add_gram(columns, weight, block.rows, sums_[kGram]);
  if (!unit_totals_.empty()) add_to_units(columns, block, weight);
}

void WorkingSums::add_to_units(const Columns& columns, const Block& block, const Strip& weight) {
  const Strip& unit = block[kUnit];
  for (Index begin = 0, end = 0; begin < block.rows; begin = end) {
    while (end < block.rows && unit[end] == unit[begin]) ++end;
    if (std::exchange(unit_, unit[begin]) != unit[begin] && ++open_ == kBlockRows)
      add_finished_units(std::exchange(open_, 0));
    for (Index j = 0; j < count_of(columns); ++j) {
      for (Index row = begin; row < end; ++row) unit_totals_[j][open_] += weight[row] * (*columns[j])[row];
    }
  }
}

// The first term is the intercept, so its total is the unit's weight.
void WorkingSums::add_finished_units(Index count) {
  const Strip inverse = (unit_totals_[0] > 1e-200).select(unit_totals_[0].inverse(), 0.0);
  add_gram(columns_of(unit_totals_), inverse, count, sums_[kBetweenUnits]);
  sums_[kTotals](kUnits) += count;
  for (Strip& total : unit_totals_) total.setZero();
}

void WorkingSums::finish() {
  if (open_ >= 0) add_finished_units(open_ + 1);
}

}  // namespace cldrf
