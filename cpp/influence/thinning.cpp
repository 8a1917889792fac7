#include "influence/thinning.hpp"

namespace cldrf {
namespace {

constexpr double kKeptRows = 20000;  // about half the rows that a lone cluster keeps: standard errors within 1%
constexpr double kGoldenStep = 0.6180339887498949;

// Evenly spread between 0 and 1, and fixed by the rows' positions alone.
Strip lottery(Index first) {
  static const Strip steps = kGoldenStep * Strip::LinSpaced(0, kBlockRows - 1);
  const Strip turns = first * kGoldenStep - std::floor(first * kGoldenStep) + steps;
  return turns - turns.floor();
}

}  // namespace

Thinning::Thinning(const std::vector<Estimate>& estimates, const Standardisation& outcome, Block& block)
    : estimates_(estimates), outcome_(outcome), block_(block) {
  for (const Estimate& estimate : estimates) {
    outlines_.emplace_back(estimate.outline.features, estimate.outline.terms, block);
    inverse_squares_.push_back((estimate.outline_squares.array() + 1e-100).inverse());
  }
}

[[gnu::flatten]] void Thinning::add_pull(Index c, const Strip& membership, Strip& pull) {
  const Estimate& estimate = estimates_[c];
  const OutcomeModel& outline = estimate.outline;
  if (outline.uses(kGps)) apply(estimate.cluster.curve.dose, block_);
  const Columns& columns = outlines_[c].build();
  const Vector& inverse_squares = inverse_squares_[c];
  Strip fitted, reach, mean, slope;
  for (Index first = 0; first * kLanes < kBlockRows; first += kAbreast) {
    Lanes sums[kAbreast] = {}, squares[kAbreast] = {};
    for (Index j = 0; j < count_of(columns); ++j) {
      abreast([&, values = lanes_of(*columns[j]) + first](int i) {
        sums[i] += outline.coefficients[j] * values[i];
        squares[i] += inverse_squares[j] * values[i] * values[i];
      });
    }
    abreast([&](int i) { lanes_of(fitted)[first + i] = sums[i], lanes_of(reach)[first + i] = squares[i]; });
  }
  inverse_link(outline.link, fitted, mean, slope);
  const Strip miss = response_of(outline.link, outcome_, block_[kOutcome]) - mean;
  const double base = 0.3 / count_of(columns),
               precision = 1 / (count_of(columns) * square(estimate.outline_noise) + 1e-100);
  pull += membership * (inverse_squares[0] + reach * (base + miss.square() * precision));
}

Strip Thinning::copies(const Strips& memberships) {
  Strip pull = Strip::Zero();
  for (Index c = 0; c < count_of(estimates_); ++c) add_pull(c, memberships[c], pull);
  const Strip chance = (kKeptRows / std::sqrt(estimates_.size()) * block_[kWeight] * pull).min(1.0);
  return (lottery(block_.first) < chance).select(chance.max(1e-100).inverse(), 0.0);
}

}  // namespace cldrf
