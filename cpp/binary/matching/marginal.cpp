#include "binary/matching/marginal.hpp"

#include <numbers>

namespace cldrf::binary {
namespace {

constexpr double kAmplitudePrior = 1.0 / 3;  // the scale of its half-normal; the noise's is 1
constexpr double kLeastNoise = 1e-8;         // a variance: below it, rounding swamps the residuals' sum of squares
constexpr double kNegligible = 1e-2;         // a column's prior signal in all rows, beside one row's noise
constexpr double kImpossible = -1e300;

}  // namespace

Marginal::Marginal(const Process& process, Matrix fitted, Matrix treated)
    : process_(process),
      fitted_(std::move(fitted)),
      treated_(std::move(treated)),
      one_(process.intercept_at()),
      outcome_(process.outcome_at()),
      squared_frequencies_(
          (std::numbers::pi / 2 * process.orders * process.half_widths.cwiseInverse().asDiagonal()).cwiseAbs2()) {
  const Array squares = fitted_.diagonal().cwiseMax(fitted_(one_, one_) / treated_(one_, one_) * treated_.diagonal());
  negligible_ = kNegligible / squares.head(outcome_).max(1e-100);
}

Vector Marginal::operator()(const Vector& logs) const {
  const Given given = condition(logs);
  const Vector average = given.whitened(treated_.col(one_) / treated_(one_, one_));
  const Vector cross = given.whitened(fitted_.col(outcome_));
  const double squares = std::max(fitted_(outcome_, outcome_) - cross.squaredNorm(), 0.0);
  const double log_density = log_prior(logs) - given.factor.log_determinant() / 2 -
                             (fitted_(one_, one_) * std::log(given.noise) + squares / given.noise) / 2;
  if (!given.factor.exists() || !std::isfinite(log_density)) return Eigen::Vector3d(kImpossible, 0, 0);
  return Eigen::Vector3d(log_density, average.dot(cross), std::sqrt(given.noise) * average.norm());
}

double Marginal::treated_variance(const Vector& logs, double share) const {
  const Vector residual = Vector::Unit(outcome_ + 1, outcome_) - share * condition(logs).solve(fitted_.col(outcome_));
  const Vector sums = times(treated_, residual);
  const double count = treated_(one_, one_);
  return std::max(residual.dot(sums) - square(sums[one_]) / count, 0.0) / (count - 1);
}

Marginal::Influence Marginal::influence(const Vector& logs) const {
  const Given given = condition(logs);
  return {given.solve(treated_.col(one_) / treated_(one_, one_)),
          Vector::Unit(outcome_ + 1, outcome_) - given.solve(fitted_.col(outcome_)), given.noise};
}

Vector Marginal::Given::whitened(const Vector& sums) const {
  Vector scaled(count_of(kept));
  for (Index j = 0; j < scaled.size(); ++j) scaled[j] = spreads[j] * sums[kept[j]];
  return factor.forward(std::move(scaled));
}

Vector Marginal::Given::solve(const Vector& sums) const {
  const Vector scaled = factor.backward(whitened(sums));
  Vector solved = Vector::Zero(sums.size());
  for (Index j = 0; j < scaled.size(); ++j) solved[kept[j]] = spreads[j] * scaled[j];
  return solved;
}

Marginal::Given Marginal::condition(const Vector& logs) const {
  Given given{std::exp(2 * logs[process_.dimensions() + 1]) + kLeastNoise};
  const Array variances = prior_variances(logs) / given.noise;
  // A column fades out, as a sudden drop would break the search for the mode.
  const Array spreads = variances.sqrt() * (1 - negligible_ / variances);
  for (Index j = 0; j < outcome_; ++j) {
    if (spreads[j] > 0) given.kept.push_back(j);
  }
  given.spreads = spreads(given.kept);
  const Index size = count_of(given.kept);
  Matrix precision(size, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i)
      precision(i, j) = given.spreads[i] * fitted_(given.kept[i], given.kept[j]) * given.spreads[j] + (i == j);
  }
  given.factor = DefiniteFactor(std::move(precision));
  return given;
}

// The kernel's spectrum for the sines, and one for the trend.
Array Marginal::prior_variances(const Vector& logs) const {
  const Index d = process_.dimensions();
  const double level = 2 * logs[d] + logs.head(d).sum() + d / 2.0 * std::log(2 * std::numbers::pi);
  const Vector decay = times(squared_frequencies_, (2 * logs.head(d)).array().exp());
  Array variances = Array::Ones(outcome_);
  variances.head(one_) = (level - decay.array() / 2).max(-200).exp();
  return variances;
}

// With the logarithm's Jacobian.
double Marginal::log_prior(const Vector& logs) const {
  const Index d = process_.dimensions();
  const auto half_normal = [](double log, double scale) { return log - square(std::exp(log) / scale) / 2; };
  double sum = half_normal(logs[d], kAmplitudePrior) + half_normal(logs[d + 1], 1);
  for (Index j = 0; j < d; ++j) sum -= process_.shapes[j] * logs[j] + process_.scales[j] * std::exp(-logs[j]);
  return sum;
}

}  // namespace cldrf::binary
