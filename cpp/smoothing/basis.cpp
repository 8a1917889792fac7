#include "smoothing/basis.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

constexpr Index kRankSteps = 13;
constexpr double kStepWidth = 3.7;  // in the gaps between their centres
constexpr double kTail = 0.005;     // beyond it a spline is straight

Strip strip_of(const Array& values, Index first, double padding) {
  const Index count = std::min(kBlockRows, values.size() - first);
  Strip strip = Strip::Constant(padding);
  strip.head(count) = values.segment(first, count);
  return strip;
}

}  // namespace

RankScale rank_scale(const Distribution& values, double rank_share) {
  const Distribution flat = values.flattened();
  Strip ends = Strip::Constant(flat.quantile(kTail)), ranks;
  ends[1] = flat.quantile(1 - kTail);
  std::vector<double> centres;
  for (Index j = 0; j < kRankSteps && rank_share > 0; ++j) {
    // Between two quantiles, as a saved fit must hold no row's value.
    const double share = 0.02 + 0.96 * j / (kRankSteps - 1);
    include((flat.quantile(share - 0.012) + flat.quantile(share + 0.012)) / 2, centres);
  }

  const Index count = count_of(centres) > 1 ? count_of(centres) : 0;
  RankScale scale{0, 0, 1, Vector(count), Vector(count)};
  for (Index j = 0; j < count; ++j) {
    const Index below = std::max<Index>(j - 1, 0), above = std::min(j + 1, count - 1);
    scale.centres[j] = centres[j];
    scale.widths[j] = kStepWidth * (centres[above] - centres[below]) / (above - below);
  }
  scale.apply(ends, ranks, 2);
  scale.step = count > 0 ? rank_share / (ranks[1] - ranks[0]) : 0;
  scale.slope = (count > 0 ? 1 - rank_share : 1) / (ends[1] - ends[0]);
  scale.intercept = -scale.slope * ends[0] - scale.step * ranks[0];
  return scale;
}

Basis Basis::first(Index most) const {
  most = std::min(most, count_of(factors));
  return {{factors.begin(), factors.begin() + most}, {shapes.begin(), shapes.begin() + most}};
}

Product product_of(const Basis& first, const Basis& second) {
  Product block;
  for (Index i = 0; i < count_of(first.factors); ++i) {
    for (Index j = 0; j < count_of(second.factors); ++j) {
      block.terms.push_back({first.factors[i], second.factors[j]});
      block.shapes.push_back(first.shapes[i] * second.shapes[j]);
    }
  }
  return block;
}

Observed::Observed(const Factor& variable, const Array& values, const Array& weights)
    : variable_(variable),
      values_(values),
      weights_(weights),
      distribution_(values, weights),
      mean_((values * weights).sum() / weights.sum()) {}

void Observed::ignore(const std::vector<double>& values) {
  for (const double value : values) weights_ = (values_ == value).select(0.0, weights_);
  if (!values.empty()) distribution_ = Distribution(values_, weights_);
}

Basis Observed::power(int exponent) const { return {{{variable_.slot, exponent, mean_}}, {1}}; }

Basis Observed::added(Feature feature, std::vector<double> shapes, Features& features) const {
  Basis basis{{}, std::move(shapes)};
  for (Index k = 0; k < count_of(basis.shapes); ++k)
    basis.factors.push_back({.slot = variable_.slot, .feature = count_of(features), .column = k});
  feature.terms = {{variable_}};
  feature.weights = Vector::Ones(1);
  features.push_back(std::move(feature));
  return basis;
}

// Rows beyond the tails are left out, as a few wild ones would set the slope.
Matrix Observed::trends_of(const Feature& feature, Index count, bool on_scale) const {
  const double low = distribution_.quantile(kTail), high = distribution_.quantile(1 - kTail);
  Matrix gram = Matrix::Zero(2, 2), cross = Matrix::Zero(2, count), trends = Matrix::Zero(3, count);
  Strips columns = zero_strips(count);
  for (Index first = 0; first < values_.size(); first += kBlockRows) {
    const Strip values = strip_of(values_, first, low);
    const Strip weight = (values >= low && values <= high).select(strip_of(weights_, first, 0), 0.0);
    feature.evaluate(values, kBlockRows, columns);
    const Columns line{&ones(), on_scale ? &columns[0] : &values};
    add_gram(line, weight, kBlockRows, gram);
    add_cross(line, columns_of(columns), weight, kBlockRows, cross);
  }
  const Matrix fitted = product(Cholesky(gram).inverse(), cross);
  trends.row(0) = fitted.row(0);
  trends.row(on_scale ? 2 : 1) = fitted.row(1);
  if (on_scale) trends.col(0) << cross(0, 0) / (gram(0, 0) + 1e-300), 0, 0;
  return trends;
}

Basis Observed::spline(Index size, double rank_share, bool whole, Features& features) const {
  size = std::min(size, distinct() - 2);
  if (size < 1) return {};
  Feature feature{.kind = FeatureKind::kSpline, .scale = rank_scale(distribution_, rank_share)};
  feature.trends = trends_of(feature, size + 1, whole);
  std::vector<double> shapes{1};  // the scale itself counts as a first harmonic
  for (Index k = 1; k <= size; ++k) shapes.push_back(shape_of_harmonic(k));
  Basis basis = added(std::move(feature), std::move(shapes), features);
  if (rank_share == 0 && !whole) basis.factors.erase(basis.factors.begin()), basis.shapes.erase(basis.shapes.begin());
  return basis;
}

Basis Observed::ramps(Features& features) const {
  if (distinct() < 3) return {};
  Feature feature{.kind = FeatureKind::kRamps, .values = Vector::Map(distribution_.values().data(), distinct())};
  feature.trends = trends_of(feature, distinct() - 1, false);
  return added(std::move(feature), std::vector(distinct() - 1, 1.0), features);
}

Basis Observed::indicators(FeatureKind kind, const std::vector<double>& values, Features& features) const {
  Feature feature{.kind = kind, .values = Vector::Map(values.data(), count_of(values))};
  // Centred, so that a curve without the random levels keeps their average.
  if (kind == FeatureKind::kRandomLevels) feature.trends.setZero(3, count_of(values));
  for (Index k = 0; k < feature.trends.cols(); ++k)
    feature.trends(0, k) = (values_ == values[k]).select(weights_, 0.0).sum() / weights_.sum();
  return added(std::move(feature), std::vector(values.size(), 1.0), features);
}

}  // namespace cldrf
