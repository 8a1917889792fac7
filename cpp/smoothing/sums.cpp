#include "smoothing/sums.hpp"

#include "algebra/lanes.hpp"
#include "rows/lottery.hpp"

namespace cldrf {
namespace {

[[gnu::flatten]] void add_squares(const Columns& columns, const Vector& origins, const Strip& weight, Index rows,
                                  Matrix& sums) {
  for (Index j = 0; j < sums.size(); ++j) {
    sums(j) += sum_of_lanes(rows, [&, x = lanes_of(*columns[j]), origin = origins.size() > 0 ? origins[j] : 0](
                                      Index i) { return lanes_of(weight)[i] * (x[i] - origin) * (x[i] - origin); });
  }
}

}  // namespace

WorkingSums::WorkingSums(const WorkingStep& step, const Standardisation& outcome, const Block& like, Matrix* sums,
                         Index known)
    : step_(step), outcome_(outcome), sums_(sums), known_(known) {
  const Index size = count_of(step.model.terms) + 1;
  if (step.absorption) within_.emplace(*step.absorption, step.with_columns ? size : step.absorption->crossed.rows());
  if (step.solves_effects()) return;
  sums[kGram].setZero(size, size);
  sums[kTotals].setZero(kTotalCount, 1);
  if (step.with_scores) sums[kScoreSquares].setZero(size - 1, 1);
  // A nested effect leaves nothing between the units. What lasts within them then shows in their totals of the scores.
  if (step.with_units && !step.reads_twice()) sums[kBetweenUnits].setZero(size, size);
  if (step.with_units && (step.with_scores || !step.reads_twice())) unit_totals_ = zero_strips(size);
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

Strip WorkingSums::tapered(const Block& block, const Strip& weight) const {
  return step_.taper.rate > 0 ? weight * step_.taper.weight(block[kDose]) : weight;
}

Columns WorkingSums::terms_and_outcome(const Columns& columns, const Block& block) const {
  if (!step_.with_columns) return {};
  Columns kept(columns.begin(), columns.begin() + count_of(step_.model.terms));
  kept.push_back(&block[kOutcome]);
  return kept;
}

void WorkingSums::note(const Columns& columns, const Block& block, const Strip& weight) {
  within_->note(terms_and_outcome(columns, block), block, tapered(block, weight));
}

void WorkingSums::add(const Columns& all, const Block& block, const Strip& weight) {
  Columns columns = terms_and_outcome(all, block);
  if (step_.solves_effects()) return within_->add_level_sums(columns, block, tapered(block, weight), &sums_[kWithin]);
  if (within_) columns = within_->subtract(columns, block);
  const Strip response = response_of(step_.model.link, outcome_, *columns.back());
  columns.pop_back();
  add_regression(std::move(columns), response, block, tapered(block, weight));
}

void WorkingSums::add_regression(Columns columns, const Strip& response, const Block& block, Strip weight) {
  const OutcomeModel& model = step_.model;
  Strip predictor, reach, mean, slope;
  sums_[kTotals](kWeight) += weight.sum();
  drawn_ ? combine_with_squares(columns, model.coefficients, step_.chances, predictor, reach)
         : combine(columns, model.coefficients.data(), predictor);
  inverse_link(model.link, predictor, mean, slope);

  Strip residual = response - mean;
  if (step_.with_scores) add_scores(columns, block, weight * residual);
  if (model.link != Link::kIdentity) {
    add_link_totals(response, predictor, mean, weight, block[cldrf::kWeight]);
    residual /= slope;
    weight *= slope;
  }
  columns.push_back(&residual);
  if (drawn_) {
    add_cross(columns, {&residual}, weight, block.rows, gradient_);
    drawn_->take(block, weight * copies_drawn(block[kUnit], weight * reach), 0);
  } else {
    const ColumnSpan known = std::span(columns).first(known_), fresh = std::span(columns).subspan(known_);
    add_cross(fresh, known, weight, block.rows, sums_[kGram].bottomLeftCorner(count_of(fresh), known_));
    add_gram(fresh, weight, block.rows, sums_[kGram].bottomRightCorner(count_of(fresh), count_of(fresh)));
  }
  if (sums_[kBetweenUnits].size() > 0) add_to_units(columns, block, weight);
}

void WorkingSums::add_scores(const Columns& columns, const Block& block, const Strip& weighted_residual) {
  const Strip squares = weighted_residual.square();
  sums_[kTotals](kWeightedSquares) += squares.sum();
  if (step_.with_units && step_.reads_twice()) return add_to_units(columns, block, weighted_residual);
  add_squares(columns, within_ ? step_.absorption->means : Vector(), squares, block.rows, sums_[kScoreSquares]);
}

// For the logit the variances are so estimated that the dispersion of a yes/no outcome is exactly one.
// For the log a square counts as in the sandwich, by its weight twice: a rate over a short time is wild but light.
void WorkingSums::add_link_totals(const Strip& response, const Strip& predictor, const Strip& mean, const Strip& weight,
                                  const Strip& row_weight) {
  const bool logit = step_.model.link == Link::kLogit;
  const Strip squares = (response - mean).square();
  const Strip cumulant = logit ? Strip(predictor.max(0.0) - mean.max(1 - mean).log()) : mean;
  Matrix& totals = sums_[kTotals];
  totals(kQuasiLikelihood) += (weight * (response * predictor - cumulant)).sum();
  const Strip reweighted = logit ? weight : Strip(weight * row_weight);
  totals(kSquares) += (reweighted * squares).sum();
  totals(kReweighted) += reweighted.sum();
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

void WorkingSums::add_finished_units(Index count) {
  if (step_.reads_twice()) {
    add_squares(columns_of(unit_totals_), {}, ones(), count, sums_[kScoreSquares]);
  } else {
    // The first term is the intercept, so its total is the unit's weight.
    const Strip inverse = (unit_totals_[0] > 1e-200).select(unit_totals_[0].inverse(), 0.0);
    add_gram(columns_of(unit_totals_), inverse, count, sums_[kBetweenUnits]);
  }
  sums_[kTotals](kUnits) += count;
  for (Strip& total : unit_totals_) total.setZero();
}

void WorkingSums::finish() {
  if (open_ >= 0) add_finished_units(open_ + 1);
  if (drawn_) drawn_->flush(), sums_[kGram].bottomRows(1) = gradient_.transpose();
}

}  // namespace cldrf
