#include "influence/thinning.hpp"

#include "rows/lottery.hpp"

namespace cldrf {
namespace {

constexpr double kKeptRows = 20000;  // about half the rows that a lone cluster keeps: standard errors within 1%

}  // namespace

Thinning::Thinning(const std::vector<Estimate>& estimates, const Standardisation& outcome, Block& block)
    : estimates_(estimates), outcome_(outcome), block_(block) {
  for (const Estimate& estimate : estimates) {
    outlines_.emplace_back(estimate.outline.features, estimate.outline.terms, block);
    inverse_squares_.push_back((estimate.outline_squares.array() + 1e-100).inverse());
  }
}

void Thinning::add_pull(Index c, const Strip& membership, Strip& pull) {
  const Estimate& estimate = estimates_[c];
  const OutcomeModel& outline = estimate.outline;
  if (outline.uses(kGps)) apply(estimate.cluster.curve.dose, block_);
  const Columns& columns = outlines_[c].build();
  const Vector& inverse_squares = inverse_squares_[c];
  Strip fitted, reach, mean, slope;
  combine_with_squares(columns, outline.coefficients, inverse_squares, fitted, reach);
  inverse_link(outline.link, fitted, mean, slope);
  const Strip miss = response_of(outline.link, outcome_, block_[kOutcome]) - mean;
  const double base = 0.3 / count_of(columns),
               precision = 1 / (count_of(columns) * square(estimate.outline_noise) + 1e-100);
  pull += membership * (inverse_squares[0] + reach * (base + miss.square() * precision));
}

Strip Thinning::copies(const Strips& memberships) {
  Strip pull = Strip::Zero();
  for (Index c = 0; c < count_of(estimates_); ++c) add_pull(c, memberships[c], pull);
  return copies_drawn(positions_in(block_), kKeptRows / std::sqrt(estimates_.size()) * block_[kWeight] * pull);
}

}  // namespace cldrf
