#include "panel/ascent.hpp"

#include "algebra/bfgs.hpp"
#include "algebra/eigenvalues.hpp"
#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"

namespace cldrf::panel {
namespace {

// Normal priors, in standardised units: the mean and the precision of each Variation.
constexpr double kVariationMeans[] = {-1, -1, -1, 0, 3}, kVariationPrecisions[] = {0.01, 0.1, 0.1, 0.1, 0.25};
constexpr double kCoefficientPrecision = 1e-4, kLogOddsPrecision = 0.2;
constexpr double kNoiseTie = 4;  // of the components' log noises around their mean: else one could shrink on a unit
constexpr Index kCloseSteps = 100;
constexpr double kCloseTolerance = 1e-3;
constexpr double kFirstDamping = 0.1;
constexpr double kLeastShareOfProducts = 0.3;

struct WeakPrior {
  Vector mean;
  Matrix precision;

  explicit WeakPrior(const UnitMixture& mixture)
      : mean(Vector::Zero(mixture.size())), precision(Matrix::Zero(mixture.size(), mixture.size())) {
    for (Index i = 0; i < mixture.size(); ++i) {
      const Index row = mixture.row_of(i), variation = row - mixture.variation_at();
      precision(i, i) = mixture.is_prior(row) ? kLogOddsPrecision : kCoefficientPrecision;
      if (variation >= 0) mean[i] = kVariationMeans[variation], precision(i, i) = kVariationPrecisions[variation];
      for (Index j = count_of(mixture.shared); variation == kLogNoise && j < mixture.size(); ++j) {
        if (mixture.row_of(j) == row) precision(i, j) += kNoiseTie * ((i == j) - 1.0 / mixture.components());
      }
    }
  }
};

}  // namespace

Scorer scorer_of(const UnitBlocks& blocks) {
  return [&](const UnitMixture& mixture, Index detail) { return likelihood_sums(mixture, blocks, detail); };
}

Scorer scorer_of(const Rows& rows) {
  return [&](const UnitMixture& mixture, Index detail) {
    UnitLikelihoodPass pass;
    pass.mixture = mixture, pass.detail = detail;
    return rows.sum(pass);
  };
}

double UnitFit::bic(double units) const {
  const double own = count_of(mixture.own) * mixture.components() -
                     std::ranges::count_if(mixture.own, [&](Index row) { return mixture.is_prior(row); });
  const double counted = count_of(mixture.shared) + own * units / std::max(units - own - 1, 1.0);
  return std::log(std::max(units, 3.0)) * counted - 2 * run.objective;
}

UnitFit ascend(const Scorer& scorer, UnitMixture start, Index most_steps, double tolerance) {
  const WeakPrior prior(start);
  UnitFit fit{std::move(start), {}};
  Newton newton(
      fit.mixture.fitted(),
      {.tolerance = tolerance, .slack = 1e-14, .most_evaluations = most_steps, .longest_step = 1, .shrink = 3});
  Matrix inverse;
  Vector before, last_gradient;
  for (; !newton.done(); ++fit.run.iterations) {
    const Vector point = newton.point(), pull = times(prior.precision, point - prior.mean);
    fit.mixture.set(point);
    const Sums sums = scorer(fit.mixture, inverse.size() == 0 ? kProducts : kGradient);
    if (!newton.accepts(sums[kValue](0) - pull.dot(point - prior.mean) / 2)) continue;
    const Vector gradient = sums[kGradient].col(0) - pull;
    if (inverse.size() == 0) {
      Matrix curvature = sums[kProducts] + prior.precision;
      curvature.diagonal() *= 1 + kFirstDamping;
      inverse = Cholesky(curvature).inverse();
    } else if (!update_bfgs(point - before, last_gradient - gradient, inverse)) {
      inverse *= 2;
    }
    before = point, last_gradient = gradient, fit.run.objective = sums[kValue](0);
    newton.step(gradient, times(inverse, gradient));
  }
  fit.mixture.set(newton.best());
  // If it stalled, only rounding error was left to gain.
  if (!newton.converged() && fit.run.iterations >= most_steps) fit.run.ending = Ending::kMaxIter;
  return fit;
}

UnitFit ascend(const UnitBlocks& blocks, UnitMixture start) {
  return ascend(scorer_of(blocks), std::move(start), kCloseSteps, kCloseTolerance);
}

Matrix information_of(const Scorer& scorer, const UnitMixture& mixture) {
  const Sums sums = scorer(mixture, kCurvature);
  const Matrix prior = WeakPrior(mixture).precision;
  Matrix floor = kLeastShareOfProducts * symmetric(sums[kProducts]) + prior;
  floor.diagonal() *= 1 + 1e-6;
  return at_least(symmetric(sums[kCurvature]) + prior, floor);
}

}  // namespace cldrf::panel
