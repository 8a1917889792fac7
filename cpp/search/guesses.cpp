#include "search/guesses.hpp"

#include "base/sort.hpp"
#include "terms/vocabulary.hpp"

namespace cldrf {
namespace {

constexpr Index kRankParts = 12;   // of the residuals for their tails, and of the doses for where curves touch
constexpr double kTouching = 1.5;  // noise scales

}  // namespace

Guesses::Guesses(const Subsample& sample, const Mixture& mixture)
    : sample_(sample),
      placed_(sample, mixture),
      components_(mixture.form.components),
      dose_(orientation(sample, kDose) * sample.column(kDose)),
      standard_(sample.count()),
      labels_(sample.count()) {
  const Array scales = Array::NullaryExpr(components_, [&](Index k) { return mixture.scale(k); });
  for (Index row = 0; row < sample.count(); ++row) {
    placed_.posterior.row(row).maxCoeff(&labels_[row]);
    standard_[row] = placed_.residual(row, labels_[row]) / scales[labels_[row]];
  }
}

Labels Guesses::moved_if(const auto& moves) const {
  Labels labels(labels_.size());
  for (Index row = 0; row < count_of(labels); ++row) labels[row] = moves(row) ? components_ : labels_[row];
  return labels;
}

Indices Guesses::widest(Index most) const {
  const Array width = (placed_.posterior * placed_.residual.abs()).colwise().sum();
  Indices order = up_to(components_);
  sort_by(order, [&](Index k) { return -width[k]; });
  order.resize(std::min(most, components_));
  return order;
}

Labels Guesses::split_by_level(Index component) const {
  return moved_if([&](Index row) { return (labels_[row] == component) & (standard_[row] > 0); });
}

Labels Guesses::split_by_slope(Index component, double pivot) const {
  const Array members = placed_.posterior.col(component);
  const double at = mean_of(dose_, members) + pivot * deviation_of(dose_, members);
  return moved_if([&](Index row) { return (labels_[row] == component) & (standard_[row] * (dose_[row] - at) > 0); });
}

// By the covariate along which the component's outcome most changes its slope.
Labels Guesses::split_by_covariate(Index component) const {
  const Array members = placed_.posterior.col(component);
  const auto centred = [&](const Array& values) -> Array {
    return winsorised(values, kFarValue) - mean_of(values, members);
  };
  const Array product = centred(sample_.column(kOutcome)) * centred(dose_);
  Array best = centred(dose_);
  double strongest = -1;
  for (Index j = 0; j < count_of(sample_.scaling.covariates); ++j) {
    const Array values = centred(sample_.column(kCovariates + j));
    const double strength = mean_of(values * product, members);
    if (std::abs(strength) > strongest) strongest = std::abs(strength), best = values * std::copysign(1.0, strength);
  }
  return moved_if([&](Index row) { return (labels_[row] == component) & (best[row] > 0); });
}

// A flexible mean can hold two clusters that lie apart in the covariates, with no sign of it in the residuals.
Labels Guesses::split_by_outcome() const {
  const Array outcome = winsorised(sample_.column(kOutcome), kFarOutcome);
  Index component = 0;
  Array::NullaryExpr(components_, [&](Index k) {
    return deviation_of(outcome, placed_.posterior.col(k));
  }).maxCoeff(&component);
  const double middle = mean_of(outcome, placed_.posterior.col(component));
  return moved_if([&](Index row) { return (labels_[row] == component) & (outcome[row] > middle); });
}

std::array<Labels, 2> Guesses::split_off_tails() const {
  const Labels parts = by_rank(standard_, kRankParts);
  return {moved_if([&](Index row) { return parts[row] == 0; }),
          moved_if([&](Index row) { return parts[row] == kRankParts - 1; })};
}

Labels Guesses::without(Index component) const {
  Labels labels = labels_;
  for (Index row = 0; row < count_of(labels); ++row) {
    if (labels[row] == component) {
      Array miss = (placed_.residual.row(row) / placed_.scale.row(row)).abs();
      miss[component] = std::numeric_limits<double>::infinity();
      miss.minCoeff(&labels[row]);
    }
    labels[row] -= labels[row] > component;
  }
  return labels;
}

std::optional<Labels> Guesses::swapped_where_touching() const {
  const Labels parts = by_rank(dose_, kRankParts);
  const std::vector<Group> groups = groups_of(placed_);
  std::tuple<double, Index, Index, Index> closest{kTouching, 0, 0, 0};
  for (Index b = 1; b < components_; ++b) {
    for (Index a = 0; a < b; ++a) {
      const Meeting meeting(placed_, groups[a], groups[b]);
      Array gaps = Array::Zero(kRankParts), weights = gaps;
      for (Index row = 0; row < count_of(parts); ++row) {
        gaps[parts[row]] += meeting.weight[row] * meeting.separation[row];
        weights[parts[row]] += meeting.weight[row];
      }
      for (Index part = 1; part + 1 < kRankParts; ++part) {
        if (weights[part] > 1) closest = std::min(closest, {gaps[part] / weights[part], part, a, b});
      }
    }
  }
  const auto [gap, part, a, b] = closest;
  if (a == b) return std::nullopt;
  Labels labels = labels_;
  for (Index row = 0; row < count_of(labels); ++row) {
    if (parts[row] > part && (labels[row] == a || labels[row] == b)) labels[row] = a + b - labels[row];
  }
  return labels;
}

}  // namespace cldrf
