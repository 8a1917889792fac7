// Every method is a case of one formula. An arm's mean is its outcome model's average over the target rows, plus
// (for the methods that weight) the average of its residuals under inverse-propensity weights.
#pragma once

#include "algebra/least_squares.hpp"
#include "binary/average/logit.hpp"

namespace cldrf::binary {

// kCrossFitted reads each row's propensity and its two expected outcomes from the table's memberships.
enum class Method { kRegression, kInteracted, kWeighted, kNormalised, kDoublyRobust, kCrossFitted };

struct EffectOptions {
  Method method = Method::kDoublyRobust;
  bool on_treated = false;
  Indices outcome_covariates, propensity_covariates;
  double low = 0, high = 1;  // rows whose propensity by the logit is not between these are trimmed
  CLDRF_FIELDS(method, on_treated, outcome_covariates, propensity_covariates, low, high)
};

// An arm's regression on the intercept, the covariates and the treatment.
struct OutcomeModel {
  Vector coefficients;
  std::optional<Cholesky> gram;  // if it was fitted by least squares
};

struct Models {
  EffectOptions options;
  Logit logit;
  ByArm<OutcomeModel> outcome;

  bool uses(Method method) const { return options.method == method; }
  bool weights_rows() const { return !uses(Method::kRegression) && !uses(Method::kInteracted); }
  bool trims() const { return options.low > 0 || options.high < 1; }

  Strip trimmed_weight(const Block& block, const Strip& propensity) const {
    return (propensity > options.low && propensity < options.high).select(block[kWeight], 0);
  }
};

// What the formula needs of a block's rows. All weights include the sampling weight and the trimming.
struct RowParts {
  RowParts(const Models& models, const Block& block, const Standardisation& outcome);

  Columns design;
  Strip propensity, target;
  ByArm<Strip> expected, residual, own, inverse;
  ByArm<Strip> by_log_odds;  // the inverse weights' derivative
};

// The formula's sums, which with the design's and the score's columns are also its derivatives.
struct Totals {
  Vector target;          // of the outcome design
  double modelled;        // difference of the outcome models, over the target
  ByArm<Vector> inverse;  // of the outcome design
  ByArm<double> residual;
  ByArm<Vector> by_logit;  // derivative of `residual`
};

Totals totals_of(const Rows& rows, const Models& models);

// The estimate's derivative by an arm's weighted sum of residuals.
double residual_sensitivity(const Models& models, const Totals& totals, int arm);

double estimate_of(const Models& models, const Totals& totals);

inline constexpr ByArm<double> kSigns{-1, 1};

}  // namespace cldrf::binary
