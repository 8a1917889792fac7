#pragma once

#include <map>

#include "panel/sums.hpp"

namespace cldrf::panel {

// The mixture's likelihood and its derivatives, for a block of units at a time.
class Likelihood {
 public:
  explicit Likelihood(const UnitMixture& mixture);

  // A unit that has a start is held in that component.
  void update(const UnitBlock& block);

  // For each fitted parameter, the sum over components of a share times the score of being in that component.
  void scores(const Strips& shares, Strips& out) const;

  Strips posterior;
  Strip log_likelihood;

 private:
  // What the log density owes to a unit's degrees of freedom alone, and its derivative in the t's.
  std::pair<double, double> constant(double freedom);
  void add_density(Index k, const Strip& constants, const Strip& slopes);
  const Strip& score(Index k, Index row) const;

  const UnitMixture& mixture_;
  const UnitBlock* block_ = nullptr;
  double tail_;
  std::map<double, std::pair<double, double>> constants_;
  Strips prior_;
  std::vector<Strips> scores_;  // of each component's density: for the coefficients, then the Variation
};

// How much of the likelihood is wanted. Each includes those before it.
enum Detail : Index { kValue, kGradient, kProducts, kCurvature };

// The weighted log-likelihood, its gradient, and the lower triangles of the scores' products and of minus its Hessian.
Sums likelihood_sums(const UnitMixture& mixture, const UnitBlocks& blocks, Index detail);

struct UnitLikelihoodPass final : Pass {
  UnitMixture mixture;
  Index detail = kGradient;
  CLDRF_FIELDS(mixture, detail)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return true; }
};

// Units × components.
Eigen::ArrayXXd posteriors(const UnitMixture& mixture, const UnitBlocks& blocks);

}  // namespace cldrf::panel
