#include "panel/growth.hpp"

#include "algebra/least_squares.hpp"
#include "base/sort.hpp"

namespace cldrf::panel {
namespace {

constexpr Index kTrialSteps = 6, kGrowthSteps = 60;
constexpr double kGrowthTolerance = 0.02;
constexpr Index kMostFreed = 4;       // rows tried for each fit
constexpr double kSplitShare = 0.8;   // of the units' deviation, which goes between the two halves
constexpr double kMostLean = 0.9;     // the larger half's share, less the smaller's
constexpr double kOverdispersed = 4;  // in standard errors

// The rows that may become each component's own. A spline's single term would depend on the dose's sign.
Indices freeable(const UnitMixture& mixture) {
  Indices rows{mixture.variation_at() + kLogNoise, mixture.prior_at() + kSlope};
  for (Index j = kFirstTerm; j < mixture.design.columns(); ++j) {
    const Term& term = mixture.design.terms[j - kFirstTerm];
    if (term.second.slot != kNoSlot || term.first.power == 0) continue;
    if (place_of(j, mixture.shared) >= 0) rows.push_back(j);
    if (!term.of_dose_alone()) rows.push_back(mixture.prior_at() + j);
  }
  std::erase_if(rows, [&](Index row) { return place_of(row, mixture.own) >= 0; });
  return rows;
}

Indices bends_of(const UnitDesign& design) {
  Indices rows;
  for (Index j = kFirstTerm; j < design.columns(); ++j) {
    if (design.terms[j - kFirstTerm].first.slot == kDose) rows.push_back(j);
  }
  return rows;
}

// A change of the coefficients along one column: the slope turns about the pivot, and a later column is made orthogonal
// to the line.
Vector direction_of(Index column, const UnitMixture& mixture, const UnitBlocks& blocks) {
  Vector direction = Vector::Unit(mixture.design.columns() + 1, column);
  if (column == kSlope) direction[kLevel] = -mixture.variation(0)[kPivot];
  if (column < kFirstTerm) return direction;
  Matrix gram = Matrix::Zero(3, 3);
  for (const UnitBlock& block : blocks) {
    for (Index i = 0; i < 3; ++i) {
      for (Index j = 0; j <= i; ++j)
        gram(i, j) += (block.fields[kUnitWeight] * block.product(i < 2 ? i : column, j < 2 ? j : column)).sum();
    }
  }
  direction.head(2) = -regress(gram).coefficients;
  if (mixture.design.within) direction[kLevel] = 0;
  return direction;
}

// Splits a component along a column, to match the spread and the skew of its units there. Any column but the level and
// the slope must vary between them more than noise explains.
std::optional<UnitMixture> split(UnitMixture mixture, Index k, Index column, const UnitBlocks& blocks,
                                 const Array& members) {
  const Vector direction = direction_of(column, mixture, blocks), variation = mixture.variation(k);
  const Vector residual = to_residual(mixture.coefficients(k));
  const auto squares = [&](const Vector& weights) { return squares_left(blocks, weights, variation); };
  const Array freedom = field_of(blocks, kFreedom);
  const Array information = squares(direction) + 1e-12, left = squares(residual);
  const Array score = (left + information - squares(residual - direction)) / 2;
  const double tail = std::exp(variation[kLogFreedom]);
  const Array trust = (tail + freedom) / (tail * std::exp(2 * variation[kLogNoise]) + left);
  const Array weight = members * trust * information, departure = score / information;
  const double variance = (weight * departure.square()).sum() / weight.sum();
  const double count = (information > 1e-9).select(members, 0.0).sum();
  const bool plain = column < kFirstTerm;
  if (!(variance > 0) || (!plain && variance * weight.sum() < count + kOverdispersed * std::sqrt(2 * count))) return {};

  const double deviation = std::sqrt(variance);
  const double skew = (weight * (departure / deviation).max(-5.0).min(5.0).cube()).sum() / weight.sum();
  const double upper = (1 - std::clamp(skew / std::hypot(skew, 2.0), -kMostLean, kMostLean)) / 2;
  const Index fresh = mixture.components();
  mixture.parameters.conservativeResize(Eigen::NoChange, fresh + 1);
  mixture.parameters.col(fresh) = mixture.parameters.col(k);
  for (const auto& [half, share] : {std::pair(fresh, upper), std::pair(k, 1 - upper)}) {
    const double step = (half == k ? -1 : 1) * kSplitShare * deviation * std::sqrt((1 - share) / share);
    mixture.parameters.col(half).head(mixture.prior_at()) += step * direction.head(mixture.prior_at());
    mixture.parameters(mixture.prior_at() + kLevel, half) += std::log(share);
  }
  if (plain) {
    const Index spread = mixture.variation_at() + (column == kSlope ? kLogSlopeSpread : kLogLevelSpread);
    mixture.parameters.row(spread).array() += std::log(1 - square(kSplitShare)) / 2;
  }
  mixture.make_own(column);
  return mixture;
}

}  // namespace

Growth::Growth(const Pilot& pilot, Runtime& runtime)
    : pilot_(pilot),
      runtime_(runtime),
      scorer_(scorer_of(pilot.blocks)),
      units_(field_of(pilot.blocks, kUnitWeight).sum()),
      last_(pilot.single) {}

UnitFit Growth::converged(UnitMixture start) const {
  runtime_.checkpoint();
  return ascend(scorer_, std::move(start), kGrowthSteps, kGrowthTolerance);
}

UnitFit Growth::refined(UnitFit fit) const {
  const Indices rows = freeable(fit.mixture);
  const Index components = fit.mixture.components();
  UnitMixture wide = fit.mixture;
  wide.shared = {}, wide.own = rows;
  const Sums sums = scorer_(wide, kProducts);
  // Score statistics, which leave out that the other parameters would move too.
  Array promise = Array::Zero(count_of(rows));
  for (Index j = 0; j < wide.size(); ++j)
    promise[j / components] += square(sums[kGradient](j)) / (sums[kProducts](j, j) + 1e-6);
  Indices order = order_of(Array(-promise));
  order.resize(std::min(count_of(order), kMostFreed));
  for (const Index i : order) {
    if (promise[i] < (components - 1) * std::log(units_) / 2) break;
    UnitMixture freed = fit.mixture;
    freed.make_own(rows[i]);
    if (UnitFit trial = converged(freed); trial.bic(units_) < fit.bic(units_)) fit = std::move(trial);
  }
  return fit;
}

UnitFit Growth::grown(const UnitMixture& smaller) const {
  Indices columns = freeable(smaller);
  columns.insert(columns.begin(), smaller.own.begin(), smaller.own.end());
  std::erase_if(columns, [&](Index row) { return row >= smaller.prior_at(); });
  const Eigen::ArrayXXd shares = posteriors(smaller, pilot_.blocks);
  const Array weight = field_of(pilot_.blocks, kUnitWeight);
  std::vector<std::optional<UnitFit>> trials(columns.size() * smaller.components());
  runtime_.parallel_for(count_of(trials), [&](Index i) {
    const Index k = i % smaller.components(), column = columns[i / smaller.components()];
    if (auto start = split(smaller, k, column, pilot_.blocks, weight * shares.col(k)))
      trials[i] = ascend(scorer_, std::move(*start), kTrialSteps, kGrowthTolerance);
  });
  const auto& best =
      *std::ranges::min_element(trials, {}, [&](const auto& trial) { return trial ? trial->bic(units_) : INFINITY; });
  if (best) return refined(converged(best->mixture));
  // The units do not differ at all.
  UnitMixture twins = smaller;
  twins.parameters.conservativeResize(Eigen::NoChange, smaller.components() + 1);
  twins.parameters.rightCols(1) = smaller.parameters.leftCols(1);
  return converged(twins);
}

UnitFit Growth::next() {
  const Indices bends = bends_of(last_.mixture.design);
  if (pilot_.bent && !straight_) {
    UnitMixture start = last_.mixture;
    for (const Index row : bends) std::erase(start.shared, row), start.parameters(row, 0) = 0;
    straight_ = converged(start);
  }
  last_ = grown(last_.mixture);
  if (!straight_) return last_;
  straight_ = grown(straight_->mixture);
  UnitMixture widened = straight_->mixture;
  widened.shared.insert(widened.shared.end(), bends.begin(), bends.end());
  if (UnitFit rival = refined(converged(widened)); rival.bic(units_) < last_.bic(units_)) last_ = std::move(rival);
  return last_;
}

}  // namespace cldrf::panel
