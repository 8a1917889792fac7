#include "terms/distribution.hpp"

#include <algorithm>

namespace cldrf {
namespace {

constexpr Index kHistogramBins = 4096;

}  // namespace

Distribution::Distribution(const Array& values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  for (Index i = 0; i < count_of(sorted); ++i) {
    if (i + 1 < count_of(sorted) && sorted[i + 1] == sorted[i]) continue;
    values_.push_back(sorted[i]);
    cumulative_.push_back(static_cast<double>(i + 1));
  }
}

Distribution::Distribution(const Array& values, const Array& weights) {
  std::vector<std::pair<double, double>> sorted(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted[i] = {values[i], weights[i]};
  std::ranges::sort(sorted, {}, &std::pair<double, double>::first);
  double total = 0;
  for (const auto& [value, weight] : sorted) {
    if (!(weight > 0)) continue;
    if (values_.empty() || value != values_.back()) values_.push_back(value), cumulative_.emplace_back();
    cumulative_.back() = total += weight;
  }
}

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

Distribution Distribution::flattened(double most) const {
  Distribution flat = *this;
  double total = 0;
  for (Index i = 0; i < count_of(values_); ++i) {
    flat.cumulative_[i] = total += std::min(weight_of(i), most * weight());
  }
  return flat;
}

Histogram Histogram::like(const Array& values) {
  const Distribution flat = Distribution(values).flattened(0.05);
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
