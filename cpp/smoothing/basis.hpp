#pragma once

#include "terms/distribution.hpp"
#include "terms/feature.hpp"

namespace cldrf {

// A penalty on curvature gives each harmonic this prior variance, beside the first.
inline double shape_of_harmonic(double k) { return 1 / square(k * k); }

// Columns in one variable, with the prior variance of each beside the others'.
struct Basis {
  std::vector<Factor> factors;
  std::vector<double> shapes;

  Basis first(Index most) const;
};

// The terms of a block, and their shapes.
struct Product {
  Terms terms;
  std::vector<double> shapes;
};

// Each column of the first basis times each of the second. Without a second, the first alone.
Product product_of(const Basis& first, const Basis& second = {{{}}, {1}});

// Blends a value with its smoothed rank, and runs from zero to one between the tails.
RankScale rank_scale(const Distribution& values, double rank_share);

// One variable in some weighted rows, from which bases are made. Each adds a feature to the list.
class Observed {
 public:
  // `variable` has a power of one, or is a feature's column.
  Observed(const Factor& variable, const Array& values, const Array& weights);

  const Distribution& distribution() const { return distribution_; }
  Index distinct() const { return count_of(distribution_.values()); }

  // A power of the distance from its mean.
  Basis power(int exponent) const;

  // A smoothing spline in its Fourier form, whose prior is that of a penalty on curvature. It lives on a scale that
  // blends the value with its smoothed rank, on which a logarithm is nearly straight. The columns lack any straight
  // part in the value, or with `whole` they lack it on that scale, and start with the scale itself.
  Basis spline(Index size, double rank_share, bool whole, Features& features) const;

  // A random walk over the distinct values, straight between them.
  Basis ramps(Features& features) const;

  Basis indicators(FeatureKind kind, const std::vector<double>& values, Features& features) const;

  // Leaves values out of the distribution that places the bases.
  void ignore(const std::vector<double>& values);

 private:
  Basis added(Feature feature, std::vector<double> shapes, Features& features) const;
  Matrix trends_of(const Feature& feature, Index columns, bool on_scale) const;

  Factor variable_;
  Array values_, weights_;
  Distribution distribution_;
  double mean_;
};

}  // namespace cldrf
