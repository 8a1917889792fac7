#include "mixture/correlated.hpp"

#include "algebra/least_squares.hpp"
#include "terms/term.hpp"

namespace cldrf {
namespace {

constexpr double kWildResidual = 3;  // deviations

Array linear_residuals(const Subsample& sample) {
  const Terms terms =
      joined(intercept_and_covariates(count_of(sample.scaling.covariates)), {linear(kDose), linear(kOutcome)});
  Matrix gram = Matrix::Zero(count_of(terms), count_of(terms));
  Blocks blocks = sample.blocks();
  Block& block = blocks.block();
  Design design(terms, block);
  while (blocks.next()) add_gram(design.build(), block[kWeight], block.rows, gram);
  Vector weights = Vector::Ones(gram.rows());
  weights.head(gram.rows() - 1) = -regress(gram).coefficients;
  Array residuals(sample.count());
  Strip strip;
  for (blocks.rewind(); blocks.next(); blocks.store(strip, residuals.data()))
    combine(design.build(), weights.data(), strip);
  return residuals;
}

}  // namespace

Array discounts(const Array& residuals, const Indices& units) {
  const Standardisation scale = robust_standardisation(residuals);
  if (!(scale.scale > 0)) return Array::Ones(residuals.size());
  const Array values = scale.standardise(residuals).max(-kWildResidual).min(kWildResidual);
  Array sizes = Array::Zero(std::ranges::max(units) + 1), totals = sizes, squares = sizes;
  for (Index i = 0; i < values.size(); ++i)
    ++sizes[units[i]], totals[units[i]] += values[i], squares[units[i]] += square(values[i]);
  // Each row's mean product with the others of its unit, over its square.
  const double products = ((totals.square() - squares) / (sizes - 1).max(1.0)).sum();
  const double correlation = std::max(products / ((sizes > 1).select(squares, 0.0).sum() + 1e-100), 0.0);
  Array factors(values.size());
  for (Index i = 0; i < values.size(); ++i) factors[i] = 1 / (1 + (sizes[units[i]] - 1) * square(correlation));
  return factors;
}

Subsample discounted(Subsample sample) {
  Table& table = sample.table;
  if (!table.units || sample.count() == 0) return sample;
  const Array residuals = linear_residuals(sample);
  Array weights = sample.column(kWeight) / sample.scaling.weight;
  for (const std::int32_t* units : {table.units, table.id(kSecondUnit)}) {
    if (units) weights *= discounts(residuals, Indices(units, units + table.rows));
  }
  double* values = table.allocate<double>();
  std::ranges::copy(weights, values);
  table.weights = values;
  return sample;
}

}  // namespace cldrf
