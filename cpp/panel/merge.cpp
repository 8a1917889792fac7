#include "panel/merge.hpp"

#include "algebra/least_squares.hpp"
#include "base/sort.hpp"
#include "panel/peak.hpp"
#include "rows/labels.hpp"

namespace cldrf::panel {
namespace {

constexpr Index kShapeBins = 16;
constexpr double kMaterialGap = 0.1;  // its deviation over the doses, in noise scales
constexpr double kSureGap = 2;        // its square over its variance, in BIC's penalties
constexpr double kComponentCost = 1;  // in log-likelihood, against a spread with one peak
constexpr double kLeastMember = 1e-3;

class Components {
 public:
  Components(const Pilot& pilot, const UnitMixture& mixture)
      : pilot_(pilot),
        mixture_(mixture),
        posterior_(posteriors(mixture, pilot.blocks)),
        weight_(field_of(pilot.blocks, kUnitWeight)),
        variation_(mixture.variation(0)) {
    noise_.setZero(weight_.size());
    for (Index k = 0; k < mixture.components(); ++k)
      noise_ += posterior_.col(k) * std::exp(2 * mixture.variation(k)[kLogNoise]);
    variation_[kLogNoise] = noise_.log().mean() / 2;
  }

  const Eigen::ArrayXXd& shares() const { return posterior_; }

  // Of the components that `leader` leads.
  Array members(const Indices& leaders, Index leader) const {
    Array shares = Array::Zero(weight_.size());
    for (Index k = 0; k < count_of(leaders); ++k) {
      if (leaders[k] == leader) shares += posterior_.col(k);
    }
    return shares;
  }

  double distance(Index a, Index b) const {
    const Array both = posterior_.col(a) + posterior_.col(b);
    return (both * squares(gap(a, b))).sum() / (both.sum() + 1e-100);
  }

  // Whether their mean curves differ in shape, surely and materially, over the doses that both have.
  bool differ(const Indices& leaders, Index a, Index b) {
    if (bins_.empty()) {
      bins_ = by_rank(pilot_.panel.dose, kShapeBins);
      covariance_ = Cholesky(information_of(scorer_of(pilot_.blocks), mixture_)).inverse();
    }
    const Array doses =
        by_bin(Array::Ones(weight_.size()), true) / (by_bin(Array::Ones(weight_.size()), false) + 1e-100);
    const Array in_a = by_bin(members(leaders, a), false), in_b = by_bin(members(leaders, b), false);
    Array both = (in_a.min(in_b) > 0.5).select((in_a / in_a.sum()).min(in_b / in_b.sum()), 0.0);
    if (!(both.sum() > 0)) return false;
    both /= both.sum();

    Matrix gradient = Matrix::Zero(kShapeBins, mixture_.size());
    Strip at = Strip::Zero(), values;
    at.head(kShapeBins) = doses;
    for (Index i = 0; i < count_of(mixture_.own); ++i) {
      const Index row = mixture_.own[i], first = count_of(mixture_.shared) + i * mixture_.components();
      if (row == kSlope) {
        values = at;
      } else if (row >= kFirstTerm && row < mixture_.prior_at() && term(row).of_dose_alone()) {
        term(row).first.evaluate(at, values);
      } else {
        continue;
      }
      const Array column = values.head(kShapeBins);
      for (Index k = 0; k < count_of(leaders); ++k) {
        const double share = posterior_.col(k).sum() / members(leaders, leaders[k]).sum();
        gradient.col(first + k) =
            ((leaders[k] == b) - (leaders[k] == a)) * share * (column - (both * column).sum()) * both.sqrt();
      }
    }
    const double deviation = times(gradient, mixture_.fitted()).norm();
    const double error = product(gradient, covariance_).cwiseProduct(gradient).sum();
    return deviation > kMaterialGap * std::exp(variation_[kLogNoise]) &&
           square(deviation) > kSureGap * std::log(weight_.sum()) * error;
  }

  // Places each of their units on the line from a, at 0, to b, at 1. They are parted if their components explain these
  // positions better than any spread with one peak does, on top of the noise or of all that varies within a component.
  bool are_parted(const Indices& leaders, Index a, Index b) const {
    const Array length = squares(gap(a, b)) + 1e-12, from_a = squares(to_residual(mixture_.coefficients(a)));
    const auto position = [&](const Array& to_a, const Array& to_b) -> Array {
      return 0.5 + (to_a - to_b) / (2 * length);
    };
    const Array positions = position(from_a, squares(to_residual(mixture_.coefficients(b))));
    const double tail = std::exp(variation_[kLogFreedom]);
    const Array scale = (tail * noise_ + (from_a - length * positions.square()).max(0.0)) /
                        (tail + (field_of(pilot_.blocks, kFreedom) - 1).max(0.0));
    const Array whole = scale / length;
    const Array noise_share = for_each_unit(pilot_.blocks, [&](const UnitBlock& block) -> Strip {
      const Leftover left(block, gap(a, b), variation_);
      const Strip own =
          left.own.level * left.line.level_score.square() + left.own.slope * left.line.slope_score.square();
      return 1 - own / (left.squares + 1e-12);
    });

    const Array shares = members(leaders, a) + members(leaders, b),
                weights = weight_ * shares * (length > 1e-9).cast<double>();
    Array density = Array::Zero(weights.size());
    double low = 0, high = 1, cost = -1.5 * kComponentCost;
    for (Index k = 0; k < count_of(leaders); ++k) {
      if (leaders[k] != a && leaders[k] != b) continue;
      const double share = (weight_ * posterior_.col(k)).sum() / (weight_ * shares).sum();
      const Array own = position(squares(gap(a, k)), squares(gap(b, k)));
      const double centre = (length * own).sum() / length.sum();
      density += share * floored_density(positions - centre, whole);
      low = std::min(low, centre), high = std::max(high, centre), cost += kComponentCost;
    }
    Indices kept = up_to(weights.size());
    std::erase_if(kept, [&](Index u) { return shares[u] < kLeastMember || weights[u] == 0; });
    if (kept.empty()) return false;
    const auto of_kept = [&](const Array& values) -> Array { return values(kept); };
    // The line is the best of many directions, and a small group the best of many places for a chance clump.
    cost += kComponentCost *
            (std::ranges::count_if(mixture_.own, [&](Index row) { return row < mixture_.prior_at(); }) - 1);
    cost += std::log(weight_.sum() /
                     std::min((weight_ * members(leaders, a)).sum(), (weight_ * members(leaders, b)).sum()));
    const double bar = (of_kept(weights) * of_kept(density).log()).sum() - cost;
    const auto reached_with = [&](const Array& variances) {
      return one_peak_reaches(bar, of_kept(positions), of_kept(variances), of_kept(weights), low - 1, high + 1);
    };
    return !reached_with(whole) && !reached_with(whole * noise_share);
  }

 private:
  const Term& term(Index row) const { return mixture_.design.terms[row - kFirstTerm]; }

  Vector gap(Index a, Index b) const {
    return to_residual(mixture_.coefficients(a)) - to_residual(mixture_.coefficients(b));
  }

  Array squares(const Vector& weights) const { return squares_left(pilot_.blocks, weights, variation_); }

  // The rows in each bin of the dose, or their doses, each weighted by its unit's share.
  Array by_bin(const Array& shares, bool doses) const {
    Array sums = Array::Zero(kShapeBins);
    for (Index u = 0; u < shares.size(); ++u) {
      const Panel::Unit& unit = pilot_.panel.units[u];
      for (Index row = unit.begin; row < unit.begin + unit.rows; ++row)
        sums[bins_[row]] += shares[u] * (doses ? pilot_.panel.dose[row] : 1);
    }
    return sums;
  }

  const Pilot& pilot_;
  const UnitMixture& mixture_;
  Eigen::ArrayXXd posterior_;
  Array weight_, noise_;  // of each unit; the second is a variance
  Vector variation_;
  Labels bins_;
  Matrix covariance_;
};

Indices from_zero(Indices leaders) {
  Indices met;
  for (Index& leader : leaders) leader = include(leader, met);
  return leaders;
}

}  // namespace

Indices likeliest_counts(const Eigen::ArrayXXd& shares, const Indices& group_of) {
  Indices counts(std::ranges::max(group_of) + 1);
  std::vector<double> totals;
  for (Index u = 0; u < shares.rows(); ++u) {
    totals.assign(counts.size(), 0);
    for (Index k = 0; k < shares.cols(); ++k) totals[group_of[k]] += shares(u, k);
    ++counts[std::ranges::max_element(totals) - totals.begin()];
  }
  return counts;
}

// The closest pairs go first. A group is led by its largest component.
Groups merge_components(const Pilot& pilot, const UnitMixture& mixture, bool tested) {
  const Indices alone = up_to(mixture.components());
  if (alone.size() == 1) return {alone, alone};
  Components components(pilot, mixture);
  std::vector<std::pair<Index, Index>> pairs;
  for (const Index b : alone) {
    for (Index a = 0; a < b; ++a) pairs.emplace_back(a, b);
  }
  sort_by(pairs, [&](const auto& pair) { return components.distance(pair.first, pair.second); });

  Indices leaders = alone;
  const auto merged_unless = [&](const std::function<bool(Index, Index)>& apart) {
    std::vector<std::pair<Index, Index>> judged;  // since the last merger
    for (const auto& [first, second] : pairs) {
      Index a = leaders[first], b = leaders[second];
      const std::pair pair(std::min(a, b), std::max(a, b));
      if (a == b || place_of(pair, judged) >= 0) continue;
      judged.push_back(pair);
      if (apart(a, b)) continue;
      judged.clear();
      if (components.members(alone, a).sum() < components.members(alone, b).sum()) std::swap(a, b);
      std::ranges::replace(leaders, b, a);
    }
    return from_zero(leaders);
  };
  const auto is_large = [&](Index k) { return likeliest_counts(components.shares(), leaders)[k] >= kLeastUnits; };
  Groups groups{merged_unless([&](Index a, Index b) { return is_large(a) && is_large(b); })};
  if (!tested) return groups;
  merged_unless([&](Index a, Index b) { return components.are_parted(leaders, a, b); });
  groups.clusters = merged_unless([&](Index a, Index b) { return components.differ(leaders, a, b); });
  return groups;
}

}  // namespace cldrf::panel
