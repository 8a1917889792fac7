#include "binary/average/logit.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"

namespace cldrf::binary {
namespace {

enum LogitSum { kCurvature, kSlope, kLogitLikelihood };

constexpr double kMostLogOdds = 34;      // both chances stay above rounding
constexpr double kFadedColumn = 1e-14;   // separated rows must lose their curvature before their column is dropped
constexpr double kSettledShift = 1e-12;  // mean square of a step's change in the log odds
constexpr double kFlatGain = 1e-13;      // in log-likelihood, a row
constexpr double kRunawayShift = 0.01;   // summed over an arm; each step moves a separated row's log odds by about 1

Sums logit_sums(const Rows& rows, const Logit& logit) {
  const Index size = logit.coefficients.size();
  const Sums zeros{Matrix::Zero(size, size), Matrix::Zero(size, 1), Matrix::Zero(1, 1)};
  return sum_blocks(rows, zeros, [&](const Block& block, Sums& sums) {
    const Columns design = design_of(block, logit.covariates);
    const Strip sign = 2 * block[kDose] - 1, margin = sign * logit.log_odds(block);
    const Strip against = (-margin.max(-300).min(300)).exp(), hit = 1 / (1 + against), miss = against * hit;
    const Strip residual = sign * miss;
    add_gram(design, block[kWeight] * hit * miss, block.rows, sums[kCurvature]);
    add_cross(design, {&residual}, block[kWeight], block.rows, sums[kSlope]);
    sums[kLogitLikelihood](0) += (block[kWeight] * hit.log()).sum();
  });
}

// A step that gains nothing and still moves some rows' log odds is heading for infinity.
void judge_separation(Logit& logit, const Vector& move, const ByArm<double>& shifts, double mean_log_likelihood) {
  for (const int arm : {0, 1}) logit.separated[arm] = shifts[arm] > kRunawayShift;
  logit.complete = mean_log_likelihood > -1e-9;
  if (move.size() == 1) return;
  move.tail(move.size() - 1).cwiseAbs().maxCoeff(&logit.culprit);
  logit.culprit = logit.covariates[logit.culprit];
}

}  // namespace

Strip Logit::log_odds(const Block& block) const {
  Strip log_odds;
  combine(design_of(block, covariates), coefficients.data(), log_odds);
  return log_odds;
}

Strip Logit::propensity(const Block& block) const {
  return 1 / (1 + (-log_odds(block).max(-kMostLogOdds).min(kMostLogOdds)).exp());
}

Vector Logit::solve(const Vector& right) const { return Cholesky(information, kFadedColumn).solve(right); }

Logit fit_logit(const Rows& rows, const Independent& design) {
  const Index size = count_of(design.covariates) + 1;
  const ByArm<Matrix>& grams = design.grams;
  const double weight = grams[0](0, 0) + grams[1](0, 0);
  if (grams[0](0, 0) == 0 || grams[1](0, 0) == 0) throw InputError("An effect needs both treated rows and controls.");
  Logit logit{design.covariates, Vector::Unit(size, 0) * std::log(grams[1](0, 0) / grams[0](0, 0))};
  for (Newton newton(logit.coefficients, {.weight = weight, .tolerance = kFlatGain, .slack = 1e-10}); !newton.done();) {
    logit.coefficients = newton.point();
    const Sums sums = logit_sums(rows, logit);
    if (!newton.accepts(sums[kLogitLikelihood](0))) continue;
    logit.information = sums[kCurvature];
    const Vector step = logit.solve(sums[kSlope]);
    newton.step(sums[kSlope], step);
    const auto shift = [&](int arm) { return step.dot(times(grams[arm].topLeftCorner(size, size), step)); };
    if (newton.converged() || shift(0) + shift(1) < kSettledShift * weight) {
      logit.coefficients = newton.point();
      judge_separation(logit, step, {shift(0), shift(1)}, newton.objective() / weight);
      return logit;
    }
  }
  throw InputError("The propensity model does not settle. Look for wild values in the covariates, or use fewer.");
}

}  // namespace cldrf::binary
