#pragma once

#include <array>

#include "binary/sums.hpp"

namespace cldrf::binary {

// The treatment is read as the dose: 0 in the controls' arm and 1 in the treated's.
inline constexpr int kArms = 2;
template <class T>
using ByArm = std::array<T, kArms>;

inline Strip in_arm(const Block& block, int arm) { return arm ? block[kDose] : Strip(1 - block[kDose]); }

// Standardises all but the treatment.
Scaling scaling_for(Source& source);

// The intercept and the listed covariates.
Columns design_of(const Block& block, const Indices& covariates);

// The columns in the controls' arm and then in the treated's, for a regression of its own in each.
void split_by_arm(const Block& block, const Columns& columns, Strips& design);

// The products z[a] z[b], a ≥ b, of z = (1, the listed covariates), column by column of the lower triangle.
const Strips& products_of(const Block& block, const Indices& covariates, Strips& products);

// For each arm, the Gram matrix of the intercept, the listed covariates, the treatment and the outcome.
ByArm<Matrix> arm_grams(const Rows& rows, const Indices& covariates,
                        const std::function<Strip(const Block&)>& weight_of = nullptr);

// Covariates that vary and do not repeat earlier ones, and their arm_grams().
struct Independent {
  Indices covariates;
  ByArm<Matrix> grams;
};

Independent independent(const Rows& rows, const Indices& covariates);

}  // namespace cldrf::binary
