#include "curves/counterfactual.hpp"

namespace cldrf {

Split::Split(const OutcomeModel& model) {
  for (const Term& term : model.terms) {
    const BasisFunction function = basis_function_of(term);
    function_of.push_back(model.is_noise(term) ? kNone : include(function, basis));
    multiplier_of.push_back(function.gps_power > 0 || model.is_noise(term) ? 0
                                                                           : include(term.other_part(), multipliers));
    if (multiplier_of.back() > 0) include(function_of.back(), varying);
  }
}

Counterfactuals::Counterfactuals(const OutcomeModel& model, const Block& block, const Vector& doses)
    : model_(model),
      block_(block),
      doses_(doses),
      split_(model),
      all_([&] {
        Terms all = model.terms;
        for (const Term& multiplier : split_.multipliers) include(multiplier, all);
        return all;
      }()),
      matrix_(model.features, all_, block),
      members_(split_.varying.size()),
      weights_(members_.size()),
      totals_(members_.size()) {
  for (const Term& multiplier : split_.multipliers) multipliers_.push_back(columns()[place_of(multiplier, all_)]);

  Curve bare{.basis = split_.basis,
             .features = doses.size() > 0 ? model.features : Features{},
             .coefficients = Vector::Zero(count_of(split_.basis))};
  for (BasisFunction& function : bare.basis) function.gps_power = 0;
  basis_at_doses_ = bare.gradient(doses).leftCols(count_of(bare.basis));
  varying_at_doses_.resize(count_of(split_.varying), doses.size());
  for (Index j = 0; j < count_of(split_.varying); ++j)
    varying_at_doses_.row(j) = basis_at_doses_.col(split_.varying[j]);
  fixed_at_doses_.setZero(doses.size(), kGpsPowers);
  for (Index j = 0; j < count_of(model.terms); ++j) {
    const Index function = split_.function_of[j], total = place_of(function, split_.varying);
    if (total >= 0) {
      members_[total].push_back(multipliers_[split_.multiplier_of[j]]);
      weights_[total].push_back(model.coefficients[j]);
    } else if (function != Split::kNone) {
      fixed_at_doses_.col(split_.basis[function].gps_power) += model.coefficients[j] * basis_at_doses_.col(function);
    }
  }
}

const Columns& Counterfactuals::build() { return matrix_.build(); }

const Strips& Counterfactuals::totals() {
  for (Index j = 0; j < count_of(totals_); ++j) combine(members_[j], weights_[j].data(), totals_[j]);
  return totals_;
}

void Counterfactuals::means(Index dose, const DoseModel& model, Strip& mean, Strip& slope, Strip& gps) const {
  Strip predictor;
  combine(columns_of(totals_), varying_at_doses_.col(dose).data(), predictor);
  const auto fixed = [&](Index power) { return fixed_at_doses_(dose, power); };
  predictor += fixed(0);
  if (std::ranges::any_of(split_.basis, &BasisFunction::gps_power)) {
    model.density(Strip::Constant(doses_[dose]), block_[kExpected], gps);
    predictor += gps * (fixed(1) + gps * (fixed(2) + gps * fixed(3)));
  }
  inverse_link(model_.link, predictor, mean, slope);
}

}  // namespace cldrf
