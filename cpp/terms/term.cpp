#include "terms/term.hpp"

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

bool is_plain(const Factor& factor) {
  return factor.slot == kNoSlot || factor.feature >= 0 || (factor.power == 1 && factor.origin == 0);
}

}  // namespace

[[gnu::flatten]] void Factor::evaluate(const Strip& values, Strip& out, Index rows) const {
  const auto fill = [&](const auto& function) {
    for_each_lanes(rows, [&, from = lanes_of(values), to = lanes_of(out)](Index i) { to[i] = function(from[i]); });
  };
  const auto cube = [](const Lanes& x) { return x * x * x; };
  if (slot == kNoSlot) {
    out.setOnes();
  } else if (power == 0) {
    // A hat function integrated twice. Unlike a truncated cube it keeps Gram matrices well conditioned.
    // Falling knots give its mirror image.
    const double side = std::copysign(1.0, knots[2] - knots[0]);
    const double low = side * knots[0], knot = side * knots[1], high = side * knots[2];
    const double rising = 1 / (3 * (high - low) * (knot - low)), falling = 1 / (3 * (knot - low) * (high - knot));
    fill([=](const Lanes& given) {
      const Lanes value = side * given, held = smaller(value, all_lanes(high));
      return rising * cube(larger(held - low, Lanes{})) - falling * cube(larger(held - knot, Lanes{})) + (value - held);
    });
  } else {
    fill([cube, origin = origin, power = power](const Lanes& value) {
      const Lanes x = value - origin;
      return power == 1 ? x : power == 2 ? x * x : cube(x);
    });
  }
}

Terms intercept_and_covariates(Index covariates) {
  Terms terms(1);
  for (Index j = 0; j < covariates; ++j) terms.push_back(linear(kCovariates + j));
  return terms;
}

Terms named_terms(const std::vector<Powers>& powers, const Standardisation& dose) {
  Terms terms(1);
  for (const auto& [of_dose, of_gps] : powers) {
    // Centring the dose changes nothing only if every lower power of it is there too.
    bool centred = true;
    for (int lower = of_gps == 0 ? 1 : 0; lower < of_dose; ++lower)
      centred &= place_of(Powers{lower, of_gps}, powers) >= 0;
    const Factor gps = of_gps > 0 ? Factor{kGps, of_gps} : Factor{};
    terms.push_back(of_dose > 0 ? Term{{kDose, of_dose, centred ? 0 : dose.standardise(0.0)}, gps} : Term{gps});
  }
  return terms;
}

Terms joined(Terms first, const Terms& second) {
  for (const Term& term : second) include(term, first);
  return first;
}

Design::Design(const Terms& terms, const Block& block, std::span<const Strips> derived) : block_(block) {
  Index products = 0;
  for (const Term& term : terms) {
    if (!is_plain(term.first)) include(term.first, factors_);
    if (!is_plain(term.second)) include(term.second, factors_);
    products += term.second.slot != kNoSlot;
  }
  computed_ = zero_strips(count_of(factors_) + products);
  const auto strip_of = [&](const Factor& factor) {
    if (factor.slot == kNoSlot) return &ones();
    if (factor.feature >= 0) return &derived[factor.feature][factor.column];
    return is_plain(factor) ? &block[factor.slot] : &std::as_const(computed_)[place_of(factor, factors_)];
  };
  columns_.reserve(terms.size());
  for (const Term& term : terms) {
    if (term.second.slot == kNoSlot) {
      columns_.push_back(strip_of(term.first));
    } else {
      columns_.push_back(&computed_[factors_.size() + products_.size()]);
      products_.push_back({strip_of(term.first), strip_of(term.second)});
    }
  }
}

const Columns& Design::build() {
  Strip* out = computed_.data();
  for (const Factor& factor : factors_) factor.evaluate(block_[factor.slot], *out++, block_.rows);
  for (const auto& product : products_) {
    for_each_lanes(block_.rows, [to = lanes_of(*out++), a = lanes_of(*product[0]), b = lanes_of(*product[1])](Index i) {
      to[i] = a[i] * b[i];
    });
  }
  return columns_;
}

}  // namespace cldrf
