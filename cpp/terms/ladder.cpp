#include "terms/ladder.hpp"

#include <numbers>

#include "terms/distribution.hpp"

namespace cldrf {
namespace {

constexpr double kTailRows = 4, kLeastTail = 0.002, kMostTail = 0.1;  // beyond each outer knot; the last two are shares
constexpr double kChebyshevShare = 0.4;  // of the knots' spacing, as a spline's bias gathers at its ends

}  // namespace

Terms terms_of(const std::vector<Ladder>& ladders) {
  Terms terms;
  for (const Ladder& ladder : ladders) {
    for (const Terms& rung : ladder) terms.insert(terms.end(), rung.begin(), rung.end());
  }
  return terms;
}

Ladder spline_ladder(Index slot, const Array& values, double side, Index rungs) {
  const Distribution flat = Distribution(Array(side * values)).flattened();
  const double tail = std::clamp(kTailRows / values.size(), kLeastTail, kMostTail);
  const auto knot = [&](double at) {
    const double chebyshev = (1 - std::cos(std::numbers::pi * at)) / 2;
    return flat.quantile(tail + (1 - 2 * tail) * std::lerp(at, chebyshev, kChebyshevShare));
  };
  std::vector<double> knots{knot(0), knot(1)};
  Ladder ladder;
  for (Index rung = 0, pieces = 3; rung < rungs; ++rung, pieces *= 2) {
    std::vector<double> fresh;
    for (Index j = 1; j < pieces; ++j) {
      const double value = knot(static_cast<double>(j) / pieces);
      if (std::ranges::any_of(knots, [&](double other) { return std::abs(other - value) < 1e-7; })) continue;
      knots.insert(std::ranges::lower_bound(knots, value), value);
      fresh.push_back(value);
    }
    Terms terms;
    for (const double value : fresh) {
      const Index at = place_of(value, knots);
      terms.push_back(
          {{.slot = slot, .power = 0, .knots = {side * knots[at - 1], side * value, side * knots[at + 1]}}});
    }
    if (!terms.empty()) ladder.push_back(terms);
  }
  return ladder;
}

std::vector<Ladder> within_reach(std::vector<Ladder> ladders, const Terms& used) {
  for (Ladder& ladder : ladders) {
    Index reach = !ladder.empty() && ladder[0][0].of_dose_alone() ? 2 : 1;
    for (Index rung = 0; rung < count_of(ladder); ++rung) {
      if (place_of(ladder[rung][0], used) >= 0) reach = std::max(reach, rung + 2);
    }
    ladder.resize(std::min(reach, count_of(ladder)));
  }
  return ladders;
}

Indices columns_in(const Terms& terms, const Terms& all, Index begin, Index end) {
  Indices columns;
  for (const Term& term : terms) {
    const Index place = place_of(term, all);
    for (Index copy = begin; copy < end; ++copy) columns.push_back(copy * count_of(all) + place);
  }
  return columns;
}

void offer(const Ladder& ladder, const Terms& all, Index begin, Index end, bool enters, std::vector<Move>& moves) {
  Indices columns;
  for (Index step = 0; step < count_of(ladder) && begin < end; ++step) {
    const Terms& rung = ladder[enters ? step : count_of(ladder) - 1 - step];
    std::ranges::copy(columns_in(rung, all, begin, end), std::back_inserter(columns));
    moves.push_back({columns, enters});
  }
}

}  // namespace cldrf
