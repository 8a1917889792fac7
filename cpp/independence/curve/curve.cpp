#include "independence/curve/curve.hpp"

#include "algebra/dense.hpp"
#include "independence/curve/window.hpp"

namespace cldrf::independence {
namespace {

constexpr double kSureBias = 2;  // in variances

void check(const CurveOptions& options, const Array& doses) {
  if (options.degree < 1 || options.degree > 3) throw InputError("The degree must be 1, 2 or 3.");
  if (options.fraction && !(*options.fraction > 0 && *options.fraction <= 1))
    throw InputError("The fraction must be above 0 and at most 1.");
  if (!doses.allFinite()) throw InputError("The doses must be finite.");
}

WeightedRows prepare(const Inputs& rows, const Eigen::Ref<const Array>& outcome,
                     const Eigen::Ref<const Array>& weights) {
  if (outcome.size() != rows.dose.size() || weights.size() != rows.dose.size()) {
    throw InputError("The outcome, the dose and the weights must have the same number of rows.");
  }
  if (!outcome.allFinite() || !weights.allFinite() || (weights < 0).any()) {
    throw InputError("The outcome must be finite, and the weights finite and not negative.");
  }
  WeightedRows sorted{SortedRows(rows)};
  sorted.outcome = outcome(sorted.order);
  sorted.weights = weights(sorted.order);
  const Vector shares = sorted.mass / sorted.mass.sum();
  for (auto column : sorted.covariates.colwise()) {
    column.array() -= double{column(0)};  // Leaves a constant column exactly zero.
    column.array() -= shares.dot(column);
    if (const double variance = shares.dot(column.cwiseAbs2()); variance > 0) column /= std::sqrt(variance);
  }
  return sorted;
}

void check(const Dependence& dependence, Index rows) {
  for (const Index size : {dependence.units.size(), dependence.influence.rows(), dependence.gradient.rows()}) {
    if (size != 0 && size != rows) throw InputError("The units and the memberships must have one entry for each row.");
  }
}

// The part of the estimated bias that is not likely to be noise.
double sure_bias(double bias, double variance) {
  return std::copysign(std::sqrt(std::max(square(bias) - kSureBias * variance, 0.0)), bias);
}

}  // namespace

LocalCurve local_curve(const Inputs& rows, const Eigen::Ref<const Array>& outcome,
                       const Eigen::Ref<const Array>& weights, const Array& doses, const Dependence& dependence,
                       const CurveOptions& options, Runtime& runtime) {
  check(options, doses);
  check(dependence, rows.dose.size());
  runtime.announce("Fitting the curve");
  WeightedRows sorted = prepare(rows, outcome, weights);
  if (dependence.units.size() > 0) sorted.units = dependence.units(sorted.order);
  if (doses.size() == 0) return {};
  const Span span = options.fraction ? Span{*options.fraction} : chosen_span(sorted, options.degree, runtime);
  if (!options.with_covariance) sorted.covariates.resize(sorted.dose.size(), 0), sorted.units.resize(0);
  std::vector<LocalFit> fits(doses.size());
  const Index count = doses.size();
  Vector plain(2 * count);      // the levels, then the slopes
  Matrix biases(2 * count, 2);  // from the imbalance that is left, and from smoothing
  runtime.parallel_for(count, [&](Index k) {
    const LocalFit& fit = fits[k] =
        LocalFit(sorted, doses(k), window_reach(sorted, doses(k), span.fraction, options.degree), options.degree);
    for (const Index j : {0, 1}) {
      plain[j * count + k] = fit.plain[j];
      biases(j * count + k, 0) = fit.plain[j] - fit.adjusted[j];
      biases(j * count + k, 1) =
          options.fraction ? 0 : sure_bias(fit.smoothing[j], span.inflation * fit.smoothing_variance[j]);
    }
  });
  if (!options.with_covariance) return {plain.head(count), plain.tail(count), {}};
  return {plain.head(count), plain.tail(count),
          joint_covariance(fits, sorted, dependence, runtime) + product(biases, biases.transpose())};
}

}  // namespace cldrf::independence
