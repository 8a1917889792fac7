#include "terms/distribution.hpp"

#include <algorithm>

#include "base/sort.hpp"

namespace cldrf {
namespace {

constexpr Index kHistogramBins = 4096;
constexpr double kMostShare = 0.05;

}  // namespace

Distribution::Distribution(const Array& values, const Array& weights) {
  values_.reserve(values.size()), cumulative_.reserve(values.size());
  for (double total = 0; const Index row : order_of(values)) {
    if (!(weights[row] > 0)) continue;
    if (values_.empty() || values[row] != values_.back()) values_.push_back(values[row]), cumulative_.emplace_back();
    cumulative_.back() = total += weights[row];
  }
}

Distribution::Distribution(const Array& values) : Distribution(values, Array::Ones(values.size())) {}

Distribution::Distribution(const Matrix& histogram) {
  double total = 0;
  for (Index bin = 0; bin < histogram.cols(); ++bin) {
    if (histogram(0, bin) <= 0) continue;
    values_.push_back(histogram(1, bin) / histogram(0, bin));
    cumulative_.push_back(total += histogram(0, bin));
  }
}

double Distribution::quantile(double share) const {
  const double wanted = share * (1 - 1e-9) * cumulative_.back();  // so that rounding does not decide an exact tie
  return values_[std::lower_bound(cumulative_.begin(), cumulative_.end() - 1, wanted) - cumulative_.begin()];
}

Distribution Distribution::flattened() const {
  Distribution flat = *this;
  double total = 0;
  for (Index i = 0; i < count_of(values_); ++i) {
    flat.cumulative_[i] = total += std::min(weight_of(i), kMostShare * weight());
  }
  return flat;
}

Histogram Histogram::like(const Array& values) {
  const Distribution flat = Distribution(values).flattened();
  const double width = flat.quantile(0.85) - flat.quantile(0.15);
  return {{flat.quantile(0.5), width > 0 ? width : 1}};
}

Matrix Histogram::empty() { return Matrix::Zero(2, kHistogramBins + 1); }

void Histogram::add(const Strip& values, const Strip& weight, Index rows, Matrix& sums) const {
  const Strip standard = standardisation.standardise(values);
  const Eigen::Array<int, kBlockRows, 1> bins =
      ((standard / (1 + standard.abs()) + 1) * (kHistogramBins / 2)).cast<int>();
  for (Index row = 0; row < rows; ++row) {
    sums(0, bins[row]) += weight[row];
    sums(1, bins[row]) += weight[row] * values[row];
  }
}

}  // namespace cldrf
