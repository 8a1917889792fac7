#pragma once

#include <deque>

#include "influence/equations.hpp"
#include "rows/meat.hpp"
#include "rows/unit_leverage.hpp"

namespace cldrf {

// What has degrees of freedom of its own: a curve's average slope, and then its height at some of its doses. Each row
// is a combination of the curve's coefficients.
Matrix reference_contrasts(const Cluster& cluster);

// Corrects each cluster's equations by its own units' leverage, and sums what its degrees of freedom need.
class FewUnits final : public UnitCorrection {
 public:
  // Each cluster's sums. Its own units are counted by stratum, and the contrasts' variances by second unit.
  enum Sum { kOwnUnits, kVariancesBySecondUnit, kOfLeverage };
  static Index sums_per_cluster();

  // By add(), `parts` has the weighted equations of the rows in `block`.
  FewUnits(const std::vector<Estimate>& estimates, const Sampling& sampling, const Table& table, const Block& block,
           const std::vector<Strips>& parts, Matrix* sums);

  void load(Index cluster, const Equations& equations, const Strip& membership);
  void add(Index begin, Index end) override;
  void close(std::vector<Strips>& totals, Index place, double stratum) override;
  void finish();

 private:
  struct OfCluster {
    Layout layout;
    UnitLeverage leverage;
    Matrix* sums;
    Strip memberships;
    double members = 0;  // in the open unit
  };

  const Sampling& sampling_;
  bool crossed_;
  const Block& block_;
  const std::vector<Strips>& parts_;
  std::deque<OfCluster> clusters_;
  double total_weight_ = 0, weight_ = 0;
};

// The degrees of freedom of a cluster's estimates. One that is much like a reference contrast has nearly its number.
struct Freedom {
  Index units = 0;  // its own
  Vector degrees;   // of each reference contrast
  // Times an estimate's gradient in the curve's coefficients, this is in proportion to its correlation with each.
  Matrix likeness;
  CLDRF_FIELDS(units, degrees, likeness)
};

// From one cluster's sums. Refuses a cluster whose error the units cannot show.
Freedom freedom_of(const Estimate& estimate, const std::string& name, const Sampling& sampling, const Matrix* sums);

// For each second unit, the factor on its sum of a cluster's equations.
Vector second_unit_factors(const Matrix* sums);

}  // namespace cldrf
