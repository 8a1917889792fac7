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
void trigonometric_series(const Lanes (&squares)[kAbreast], Lanes (&sums)[kAbreast]) {
  static constexpr auto kCoefficients = [] {
    std::array<double, 11> coefficients{1};
    for (int at = 1, k = kFirst; at < 11; ++at, k += 2) coefficients[at] = -coefficients[at - 1] / (k * (k + 1));
    return coefficients;
  }();
  abreast([&](int i) { sums[i] = all_lanes(kCoefficients.back()); });
  for (int at = 9; at >= 0; --at) abreast([&](int i) { sums[i] = kCoefficients[at] + squares[i] * sums[i]; });
}

// Each harmonic follows from the two before it, so a column costs a few multiplications. Beyond either end the cosine
// is ±1, and the same recurrence then continues each one straight.
[[gnu::flatten]] void fill_spline(const Strip& variable, const Strip& scaled, const Matrix& trends, Index rows,
                                  Strips& out) {
  const bool plain = trends.size() == 0;
  const Lanes *u = lanes_of(scaled), *line = plain || trends.row(2).isZero(0) ? lanes_of(variable) : u;
  for (Index first = 0; first * kLanes < rows; first += kAbreast) {
    Lanes twice_cosine[kAbreast], even[kAbreast] = {}, odd[kAbreast];
    const auto store = [&](Index k, const Lanes* values) {
      const double level = plain ? 0 : trends(0, k), slope = plain ? 0 : trends(1, k) + trends(2, k);
      abreast([&, to = lanes_of(out[k]) + first](int i) { to[i] = values[i] - level - slope * line[first + i]; });
    };
    const auto angle = [&](int i) { return std::numbers::pi * (u[first + i] - 0.5); };
    const auto held = [&](int i) { return clamped(angle(i), -std::numbers::pi / 2, std::numbers::pi / 2); };
    Lanes squares[kAbreast];
    abreast([&](int i) { squares[i] = held(i) * held(i); });
    trigonometric_series<2>(squares, twice_cosine);
    trigonometric_series<1>(squares, odd);
    abreast([&](int i) { twice_cosine[i] *= -2 * held(i), odd[i] += smaller(held(i) - angle(i), angle(i) - held(i)); });
    store(0, u + first);
    for (Index k = 1; k < count_of(out); k += 2) {
      store(k, odd);
      if (k + 1 == count_of(out)) break;
      abreast([&](int i) { even[i] = twice_cosine[i] * odd[i] - even[i]; });
      store(k + 1, even);
      abreast([&](int i) { odd[i] = twice_cosine[i] * even[i] - odd[i]; });
    }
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
  const std::array<double, 4> c{35 * step / 16, -35 * step / 16, 21 * step / 16, -5 * step / 16};
  for (Index j = 0; j < centres.size(); ++j) {
    for_each_lanes(rows, [=, centre = centres[j], inverse = 1 / widths[j]](Index i) {
      const Lanes z = clamped((from[i] - centre) * inverse, -1, 1), s = z * z;
      to[i] += z * (c[0] + s * (c[1] + s * (c[2] + s * c[3])));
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
    const Columns& columns = design++->build();
    const Vector& weights = features_[f].weights;
    const bool as_it_is = weights.size() == 1 && weights[0] == 1;
    if (!as_it_is) combine(columns, weights.data(), variable);
    features_[f].evaluate(as_it_is ? *columns[0] : variable, block_.rows, derived_[f]);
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
