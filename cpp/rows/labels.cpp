#include "rows/labels.hpp"

#include <algorithm>

namespace cldrf {

Labels by_rank(const Array& values, Index parts) {
  std::vector<double> ranked(values.begin(), values.end());
  Labels labels(ranked.size());
  for (Index part = 1, done = 0; part < parts; ++part) {
    const Index cut = part * count_of(ranked) / parts;
    std::nth_element(ranked.begin() + done, ranked.begin() + cut, ranked.end());
    for (Index row = 0; row < values.size(); ++row) labels[row] += values[row] >= ranked[cut];
    done = cut;
  }
  return labels;
}

Labels by_seeds(const Subsample& sample, Index parts, double emphasis, Random& random) {
  const auto tamed = [&](Index slot, double weight) -> Array {
    return weight * sample.column(slot).max(-4.0).min(4.0);
  };
  std::vector<Array> coordinates{tamed(kOutcome, emphasis), tamed(kDose, 1)};
  const Index covariates = count_of(sample.scaling.covariates);
  for (Index j = 0; j < covariates; ++j)
    coordinates.push_back(tamed(kCovariates + j, std::sqrt(std::min(3.0 / covariates, 1.0))));
  Labels labels(sample.count());
  Array nearest = Array::Constant(sample.count(), 1e6), distance(sample.count());
  for (Index part = 0; part < parts; ++part) {
    Index seed = 0;
    for (double left = random.uniform() * nearest.sum(); seed + 1 < sample.count() && (left -= nearest[seed]) > 0;)
      ++seed;
    distance.setZero();
    for (const Array& coordinate : coordinates) distance += (coordinate - coordinate[seed]).square();
    for (Index row = 0; row < sample.count(); ++row) labels[row] = distance[row] < nearest[row] ? part : labels[row];
    nearest = nearest.min(distance);
  }
  return labels;
}

Table labelled(Table table, const Labels& labels) {
  auto* copy = table.allocate<std::int32_t>();
  std::ranges::copy(labels, copy);
  table.labels = copy;
  return table;
}

}  // namespace cldrf
