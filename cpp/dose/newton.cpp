#include "dose/newton.hpp"

#include "algebra/least_squares.hpp"
#include "dose/log_link.hpp"

namespace cldrf {
namespace {

enum NewtonTotal { kLogLikelihood, kSpreadSlope, kSpreadCurvature };

constexpr double kSpreadNudge = 1e-5;
constexpr double kSettledGain = 1e-14;  // in log-likelihood, a row
constexpr double kLeastLogSpread = -11.5;
// A negative binomial that adds less than this share to a Poisson's variance is that Poisson.
constexpr double kLeastOverdispersion = 1e-4;
constexpr double kWidestStart = 0.7;  // the deviation of the log mean; far from the maximum, Newton's steps are short

// With normal covariates, the log mean's slopes are the linear regression's over the mean dose (Stein's lemma).
Vector first_coefficients(const DoseLaw& law, const Matrix& gram, Vector linear, double mean) {
  const Matrix moments = gram.topLeftCorner(linear.size(), linear.size()) / gram(0, 0);
  linear[0] -= moments.col(0).dot(linear);
  const double deviation = std::sqrt(std::max(linear.dot(moments * linear), 0.0)) * law.dose.scale / mean;
  const double share = kWidestStart / std::max(deviation, kWidestStart);
  linear *= share * law.dose.centre / mean;
  linear[0] += law.predictor.standardise(std::log(mean) - square(share * deviation) / 2);
  return linear;
}

// The linear regression's mean and variance, matched.
DoseModel first_model(const DoseLaw& law, const Matrix& gram, double mean) {
  const Regression linear = regress(gram);
  const double variance = linear.squares / gram(0, 0) * square(law.dose.scale);
  const double extra = law.family == Family::kGamma ? variance : std::max(variance - mean, 0.01 * mean);
  return {first_coefficients(law, gram, linear.coefficients, mean),
          std::clamp(std::log(std::sqrt(extra) / mean), kLeastLogSpread, 1.0), law};
}

Vector appended(Vector vector, double last) {
  vector.conservativeResize(vector.size() + 1);
  vector[vector.size() - 1] = last;
  return vector;
}

}  // namespace

void add_newton_sums(const DoseModel& model, Block& block, const Strip& weight, Matrix* sums) {
  const Columns design = dose_design(block);
  if (sums[kNewtonTotals].size() == 0) {
    sums[kNewtonCurvature].setZero(count_of(design), count_of(design));
    sums[kNewtonSlope].setZero(count_of(design), 1);
    sums[kNewtonTotals].setZero(3, 1);
  }
  combine(design, model.coefficients.data(), block[kExpected]);
  const LogLink rows(model.law, block[kDose], block[kExpected]);
  const double spread = model.log_spread;
  const Strip slope = rows.by_expected(spread), by_spread = rows.by_spread(spread);
  add_gram(design, weight * rows.curvature(spread), block.rows, sums[kNewtonCurvature]);
  add_cross(design, {&slope}, weight, block.rows, sums[kNewtonSlope]);
  sums[kNewtonTotals] +=
      Eigen::Vector3d((weight * rows.log_density(spread)).sum(), (weight * by_spread).sum(),
                      (weight * (by_spread - rows.by_spread(spread + kSpreadNudge))).sum() / kSpreadNudge);
}

DoseNewton::DoseNewton(const DoseLaw& law, const Matrix& gram)
    : weight_(gram(0, 0)),
      mean_(std::max(law.dose.restore(gram(gram.rows() - 1, 0) / weight_), 1e-12 * law.dose.centre)),
      model_(first_model(law, gram, mean_)),
      newton_(from_model()) {}

Newton DoseNewton::from_model() const {
  return {appended(model_.coefficients, model_.log_spread),
          {.weight = weight_, .tolerance = kSettledGain, .slack = 1e-9}};
}

void DoseNewton::update(const Matrix* sums) {
  const bool accepted = newton_.accepts(sums[kNewtonTotals](kLogLikelihood));
  if (accepted) step(sums);
  model_.coefficients = newton_.point().head(model_.coefficients.size());
  model_.log_spread = newton_.point()[model_.coefficients.size()];
  if (accepted && model_.law.family == Family::kNegativeBinomial && sums[kNewtonTotals](kSpreadSlope) < 0 &&
      std::exp(2 * model_.log_spread) * mean_ < kLeastOverdispersion) {
    model_.law.family = Family::kPoisson;
    newton_ = from_model();
  }
}

// The coefficients and the spread are orthogonal, so each takes its own step. The spread's is at most one.
void DoseNewton::step(const Matrix* sums) {
  const double slope = sums[kNewtonTotals](kSpreadSlope), curvature = sums[kNewtonTotals](kSpreadCurvature);
  const double spread_step =
      std::max(slope / std::max({curvature, std::abs(slope), 1e-300}), kLeastLogSpread - model_.log_spread);
  newton_.step(appended(sums[kNewtonSlope], slope),
               appended(Cholesky(sums[kNewtonCurvature]).solve(sums[kNewtonSlope]), spread_step));
}

}  // namespace cldrf
