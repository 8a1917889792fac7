#include "rows/scaling.hpp"

#include <algorithm>

namespace cldrf {
namespace {

constexpr double kClippedShare = 0.02;

Standardisation plain_standardisation(const Array& values) {
  const double low = values.minCoeff(), range = values.maxCoeff() - low;
  if (range == 0) return {low, 0};
  const Array within = (values - low) / range;  // squares of the raw values could overflow
  return {low + range * within.mean(), range * std::sqrt((within - within.mean()).square().mean())};
}

// A variable that is constant in the sample may still vary in the rows left out of it.
Standardisation usable(Standardisation standardisation) {
  return standardisation.scale > 0 ? standardisation : Standardisation{standardisation.centre, 1};
}

}  // namespace

Array values_of(const Variable& variable, Index rows) {
  const Eigen::Map<const Array> values(variable.values, rows);
  if (variable.level) return (values == *variable.level).cast<double>();
  return values;
}

Standardisation robust_standardisation(const Array& values) {
  std::vector<double> ranked(values.begin(), values.end());
  const auto ranked_at = [&](Index rank) {
    std::nth_element(ranked.begin(), ranked.begin() + rank, ranked.end());
    return ranked[rank];
  };
  const Index clipped = std::min<Index>(1 + kClippedShare * values.size(), (values.size() - 1) / 2);
  const double low = ranked_at(clipped), high = ranked_at(values.size() - 1 - clipped);
  return low < high ? plain_standardisation(values.max(low).min(high)) : plain_standardisation(values);
}

Scaling scaling_of(const Table& sample) {
  Scaling scaling{usable(robust_standardisation(values_of(sample.outcome, sample.rows))),
                  usable(robust_standardisation(values_of(sample.dose, sample.rows)))};
  for (Index j = 0; j < count_of(sample.covariates); ++j) {
    const Array values = values_of(sample.covariates[j], sample.rows);
    const double low = values.minCoeff(), high = values.maxCoeff();
    const bool binary = (values == low || values == high).all();
    // Scaled by its deviation, a rare indicator would look like a wild value.
    scaling.covariates.push_back(
        {j, usable(binary ? Standardisation{values.mean(), (high - low) / 2} : robust_standardisation(values)),
         binary});
  }
  if (sample.weights) {
    const Array weights = values_of({sample.weights}, sample.rows);
    const Array relative = weights / weights.maxCoeff();
    scaling.weight = relative.sum() / relative.square().sum() / weights.maxCoeff();
  }
  return scaling;
}

}  // namespace cldrf
