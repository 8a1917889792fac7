#include "terms/feature.hpp"

#include <numbers>
#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

Lanes clamped(const Lanes& value, double low, double high) {
  return smaller(larger(value, all_lanes(low)), all_lanes(high));
}

// cos z, and sin z over z, by their series. To rounding for |z| ≤ π/2.
template <int kFirst>
Lanes trigonometric_series(const Lanes& square) {
  static constexpr auto kCoefficients = [] {
    std::array<double, 11> coefficients{1};
    for (int at = 1, k = kFirst; at < 11; ++at, k += 2) coefficients[at] = -coefficients[at - 1] / (k * (k + 1));
    return coefficients;
  }();
  Lanes sum = all_lanes(kCoefficients[10]);
#pragma GCC unroll 10
  for (int at = 9; at >= 0; --at) sum = kCoefficients[at] + square * sum;
  return sum;
}

// Each harmonic follows from the two before it, so a column costs a few multiplications.
[[gnu::flatten]] void fill_spline(const Strip& variable, const Strip& scaled, const Matrix& trends, Index rows,
                                  Strips& out) {
  Strip twice_cosine, sines[2], beyond[2];  // for even and odd harmonics
  const Lanes *x = lanes_of(variable), *u = lanes_of(scaled);
  for_each_lanes(rows, [&](Index i) {
    const Lanes z = std::numbers::pi * (clamped(u[i], 0, 1) - 0.5);
    lanes_of(twice_cosine)[i] = -2 * z * trigonometric_series<2>(z * z);
    lanes_of(sines[0])[i] = Lanes{};
    lanes_of(sines[1])[i] = trigonometric_series<1>(z * z);
    const Lanes below = smaller(u[i], Lanes{}), above = larger(u[i] - 1, Lanes{});
    lanes_of(beyond[0])[i] = below + above;
    lanes_of(beyond[1])[i] = below - above;
  });
  for (Index k = 0; k < count_of(out); ++k) {
    const double slope = std::numbers::pi * k;
    const bool plain = trends.size() == 0;
    const double a = plain ? 0 : trends(0, k), b = plain ? 0 : trends(1, k), c = (plain ? 0 : trends(2, k)) - (k == 0);
    Lanes *to = lanes_of(out[k]), *now = lanes_of(sines[k % 2]), *other = lanes_of(sines[1 - k % 2]);
    for_each_lanes(rows, [=, outside = lanes_of(beyond[k % 2]), &twice_cosine](Index i) {
      const Lanes sine = now[i];
      to[i] = sine - a + slope * outside[i] - b * x[i] - c * u[i];
      if (k > 0) other[i] = lanes_of(twice_cosine)[i] * sine - other[i];
    });
  }
}

// How many of each feature's columns the terms need, also by way of later features.
Indices columns_needed(const Features& features, const Terms& terms) {
  Indices needed(features.size());
  const auto note = [&](const Terms& some) {
    for (const Term& term : some) {
      for (const Factor* factor : {&term.first, &term.second}) {
        if (factor->feature >= 0) needed[factor->feature] = std::max(needed[factor->feature], factor->column + 1);
      }
    }
  };
  note(terms);
  for (Index f = count_of(features) - 1; f >= 0; --f) {
    if (needed[f] > 0) note(features[f].terms);
  }
  return needed;
}

}  // namespace

// A step is the integral of the triweight kernel, so the scale has three continuous derivatives.
[[gnu::flatten]] void RankScale::apply(const Strip& values, Strip& out, Index rows) const {
  const Lanes* from = lanes_of(values);
  Lanes* to = lanes_of(out);
  for_each_lanes(rows, [=, intercept = intercept, slope = slope](Index i) { to[i] = intercept + slope * from[i]; });
  for (Index j = 0; j < centres.size(); ++j) {
    for_each_lanes(rows, [=, centre = centres[j], inverse = 1 / widths[j], size = step / 16](Index i) {
      const Lanes z = clamped((from[i] - centre) * inverse, -1, 1), s = z * z;
      to[i] += size * z * (35 + s * (-35 + s * (21 - 5 * s)));
    });
  }
}

[[gnu::flatten]] void Feature::evaluate(const Strip& variable, Index rows, Strips& out) const {
  const Lanes* x = lanes_of(variable);
  if (kind == FeatureKind::kIndex) return void(out[0] = variable);
  if (kind == FeatureKind::kSpline) {
    Strip scaled;
    scale.apply(variable, scaled, rows);
    return fill_spline(variable, scaled, trends, rows, out);
  }
  for (Index k = 0; k < count_of(out); ++k) {
    Lanes* to = lanes_of(out[k]);
    if (kind == FeatureKind::kRamps) {
      for_each_lanes(rows, [=, low = values[k], inverse = 1 / (values[k + 1] - values[k])](Index i) {
        to[i] = clamped((x[i] - low) * inverse, 0, 1);
      });
    } else {
      for_each_lanes(rows, [=, at = values[k]](Index i) {
        to[i] = larger(x[i] - at, at - x[i]) < kSameValue ? all_lanes(1) : Lanes{};
      });
    }
    if (trends.size() == 0) continue;
    for_each_lanes(rows, [=, a = trends(0, k), b = trends(1, k)](Index i) { to[i] -= a + b * x[i]; });
  }
}

ModelMatrix::ModelMatrix(const Features& features, const Terms& terms, const Block& block)
    : features_(features), block_(block) {
  for (const Index columns : columns_needed(features, terms)) derived_.push_back(zero_strips(columns));
  for (Index f = 0; f < count_of(features); ++f) {
    if (!derived_[f].empty()) designs_.emplace_back(features[f].terms, block, derived_);
  }
  designs_.emplace_back(terms, block, derived_);
}

const Columns& ModelMatrix::build() {
  auto design = designs_.begin();
  Strip variable;
  for (Index f = 0; f < count_of(features_); ++f) {
    if (derived_[f].empty()) continue;
    combine(design++->build(), features_[f].weights.data(), variable);
    features_[f].evaluate(variable, block_.rows, derived_[f]);
  }
  return design->build();
}

void drop_unused(Features& features, Terms& terms) {
  const Indices needed = columns_needed(features, terms);
  Indices places(features.size());
  const auto renumber = [&](Terms& some) {
    for (Term& term : some) {
      for (Factor* factor : {&term.first, &term.second}) {
        if (factor->feature >= 0) factor->feature = places[factor->feature];
      }
    }
  };
  Features kept;
  for (Index f = 0; f < count_of(features); ++f) {
    if (needed[f] == 0) continue;
    places[f] = count_of(kept);
    Feature& feature = kept.emplace_back(std::move(features[f]));
    renumber(feature.terms);
    if (feature.trends.size() > 0) feature.trends.conservativeResize(3, needed[f]);
  }
  renumber(terms);
  features = std::move(kept);
}

}  // namespace cldrf
