#pragma once

#include <deque>

#include "influence/covariance.hpp"
#include "influence/equations.hpp"
#include "rows/meat.hpp"
#include "rows/unit_leverage.hpp"

namespace cldrf {

// Corrects each cluster's equations by its own units' leverage, and sums what its degrees of freedom need.
class FewUnits final : public UnitCorrection {
 public:
  // Each cluster's sums. Its own units are counted by stratum, and the contrasts' variances by second unit.
  enum Sum { kOwnUnits, kVariancesBySecondUnit, kOfLeverage };
  static Index sums_per_cluster();

  FewUnits(const std::vector<Estimate>& estimates, const Sampling& sampling, const Table& table, const Block& block,
           Matrix* sums);

  // `values` are the block's equations, not yet weighted.
  void load(Index cluster, const Equations& equations, const Strips& values, const Strip& membership);
  // Random levels are centred, so the curve holds their average in the sample. This adds each row's part in that
  // average to its weighted equations, as a change of the intercept.
  void add_random_levels(Index cluster, Strips& values) const;

  void add(Index begin, Index end) override;
  void close(std::vector<Strips>& totals, Strips& factors, Index place, double stratum) override;
  void finish();

 private:
  struct OfCluster {
    const Estimate& estimate;
    Layout layout;
    UnitLeverage leverage;
    Matrix* sums;
    Vector random_levels;  // their coefficients, among zeros
    Strips scores;
    Strip memberships, levels;
    double members = 0;  // in the open unit
  };

  const Sampling& sampling_;
  bool crossed_;
  const Block& block_;
  std::deque<OfCluster> clusters_;
  double total_weight_ = 0, weight_ = 0;
};

// From one cluster's sums. Refuses a cluster whose error the units cannot show.
Freedom freedom_of(const Estimate& estimate, const std::string& name, const Sampling& sampling, const Matrix* sums);

// For each second unit, the factor on its sum of a cluster's equations.
Vector second_unit_factors(const Matrix* sums);

}  // namespace cldrf
