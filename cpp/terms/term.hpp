#pragma once

#include <array>
#include <utility>

#include "base/fields.hpp"
#include "base/lists.hpp"
#include "rows/block.hpp"

namespace cldrf {

// A function of one slot: (value - origin)^power up to the cube, or with no power a natural cubic spline that is zero
// below its first knot and straight above its last. With no slot it is one. With a feature, it is that
// feature's `column`, and the slot only says whether that depends on the dose.
struct Factor {
  Index slot = kNoSlot;
  int power = 1;
  double origin = 0;
  std::array<double, 3> knots{};
  Index feature = -1, column = 0;
  CLDRF_FIELDS(slot, power, origin, knots, feature, column)

  bool operator==(const Factor&) const = default;
  void evaluate(const Strip& values, Strip& out, Index rows = kBlockRows) const;
};

// A column of a regression. A factor of the dose, if it has one, comes first.
struct Term {
  Factor first, second;
  CLDRF_FIELDS(first, second)

  bool operator==(const Term&) const = default;
  Factor dose_part() const { return first.slot == kDose ? first : Factor{}; }
  Term other_part() const { return first.slot == kDose ? Term{second} : *this; }
  bool of_dose_alone() const { return first.slot == kDose && second.slot == kNoSlot; }
};

using Terms = std::vector<Term>;

inline Term linear(Index slot) { return {{slot}}; }
inline Term squared(Index slot) { return {{slot, 2}}; }

// The intercept and each covariate.
Terms intercept_and_covariates(Index covariates);

// A term that the user names: dose^first × gps^second.
using Powers = std::pair<int, int>;

// The intercept and the named terms.
Terms named_terms(const std::vector<Powers>& powers, const Standardisation& dose);

Terms joined(Terms first, const Terms& second);

// Builds terms' columns for one block. Each distinct factor is computed once, and a plain slot is not copied.
class Design {
 public:
  // `derived` holds the columns of each feature that the terms use.
  Design(const Terms& terms, const Block& block, std::span<const Strips> derived = {});
  Design(const Design&) = delete;

  // Brings the columns up to date with the block.
  const Columns& build();
  const Columns& columns() const { return columns_; }

 private:
  const Block& block_;
  std::vector<Factor> factors_;
  std::vector<std::array<const Strip*, 2>> products_;
  Strips computed_;  // the factors, then the products
  Columns columns_;
};

}  // namespace cldrf
