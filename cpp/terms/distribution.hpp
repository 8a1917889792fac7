#pragma once

#include "algebra/strip.hpp"
#include "rows/scaling.hpp"

namespace cldrf {

// The weighted distribution of one variable.
class Distribution {
 public:
  // From a sample's values.
  explicit Distribution(const Array& values);

  Distribution(const Array& values, const Array& weights);
  // From the sums of a Histogram.
  explicit Distribution(const Matrix& histogram);

  double quantile(double share) const;
  // The distinct values in rising order, and the weight of each.
  const std::vector<double>& values() const { return values_; }
  double weight_of(Index i) const { return cumulative_[i] - (i > 0 ? cumulative_[i - 1] : 0); }
  double weight() const { return cumulative_.back(); }

  // The same values, none with more than a twentieth of the weight: knots must not all fall on one common value.
  Distribution flattened() const;

 private:
  std::vector<double> values_, cumulative_;
};

// Bins that are fine in the middle and widen without end, each with its weight and its weighted sum of values. A bin's
// mean stands for it, so a value that many rows share is kept exactly.
struct Histogram {
  Standardisation standardisation;
  CLDRF_FIELDS(standardisation)

  // Bins that suit values like these.
  static Histogram like(const Array& values);

  static Matrix empty();
  void add(const Strip& values, const Strip& weight, Index rows, Matrix& sums) const;
};

}  // namespace cldrf
