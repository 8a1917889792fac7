#include "smoothing/sums.hpp"

#include "algebra/lanes.hpp"
#include "rows/lottery.hpp"

namespace cldrf {
namespace {

[[gnu::flatten]] void add_squares(const Columns& columns, const Strip& weight, Index rows, Matrix& sums) {
  for (Index j = 0; j < count_of(columns); ++j)
    sums(j) +=
        sum_of_lanes(rows, [&, x = lanes_of(*columns[j])](Index i) { return lanes_of(weight)[i] * x[i] * x[i]; });
}

}  // namespace

WorkingSums::WorkingSums(const WorkingStep& step, const Standardisation& outcome, const Block& like, Matrix* sums)
    : step_(step), outcome_(outcome), sums_(sums) {
  const Index size = count_of(step.model.terms) + 1;
  sums[kGram].setZero(size, size);
  sums[kTotals].setZero(kTotalCount, 1);
  if (step.with_scores) sums[kScoreSquares].setZero(size - 1, 1);
  if (step.with_units) sums[kBetweenUnits].setZero(size, size), unit_totals_ = zero_strips(size);
  if (step.chances.size() == 0) return;
  Indices slots = data_slots(like);
  slots.push_back(kGps);
  drawn_.emplace(like, slots, [this](Block& block) {
    block[kShare].tail(kBlockRows - block.rows).setZero();
    add_gram(drawn_terms_->build(), block[kShare], block.rows, sums_[kGram]);
  });
  drawn_terms_.emplace(step.model.features, step.model.terms, drawn_->block());
  gradient_.setZero(size, 1);
}

void WorkingSums::add(const Columns& all, const Block& block, const Strip& whole) {
  const OutcomeModel& model = step_.model;
  Columns columns(all.begin(), all.begin() + count_of(model.terms));
  Strip weight = whole, predictor, reach, mean, slope;
  if (step_.taper.rate > 0) weight *= step_.taper.weight(block[kDose]);
  sums_[kTotals](kWeight) += weight.sum();
  drawn_ ? combine_with_squares(columns, model.coefficients, step_.chances, predictor, reach)
         : combine(columns, model.coefficients.data(), predictor);
  inverse_link(model.link, predictor, mean, slope);
  const Strip response = response_of(model.link, outcome_, block[kOutcome]);
  Strip residual = response - mean;
  if (step_.with_scores) add_squares(columns, (weight * residual).square(), block.rows, sums_[kScoreSquares]);
  if (model.link != Link::kIdentity) {
    add_link_totals(response, predictor, mean, weight);
    residual /= slope;
    weight *= slope;
  }
  columns.push_back(&residual);
  if (drawn_) {
    add_cross(columns, {&residual}, weight, block.rows, gradient_);
    drawn_->take(block, weight * copies_drawn(block[kUnit], weight * reach), 0);
  } else {
    add_gram(columns, weight, block.rows, sums_[kGram]);
  }
  if (step_.with_units) add_to_units(columns, block, weight);
}

// For the logit the variances are so estimated that the dispersion of a yes/no outcome is exactly one.
void WorkingSums::add_link_totals(const Strip& response, const Strip& predictor, const Strip& mean,
                                  const Strip& weight) {
  const bool logit = step_.model.link == Link::kLogit;
  const Strip squares = (response - mean).square();
  const Strip cumulant = logit ? Strip(predictor.max(0.0) - mean.max(1 - mean).log()) : mean;
  Matrix& totals = sums_[kTotals];
  totals(kQuasiLikelihood) += (weight * (response * predictor - cumulant)).sum();
  totals(kSquares) += (weight * squares).sum();
  totals(kVariances) += (weight * (logit ? Strip(squares + response * (1 - response)) : mean)).sum();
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
  if (drawn_) drawn_->flush(), sums_[kGram].bottomRows(1) = gradient_.transpose();
}

}  // namespace cldrf
