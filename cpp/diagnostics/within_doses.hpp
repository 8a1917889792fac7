// Under fixed effects a curve compares the rows of a level with each other. So do its checks.
#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// Hands each cluster's rows to a consumer, which may take the fixed effects off their covariates and dose.
class MembersWithin {
 public:
  // Without absorptions there are no effects. `with_columns` is as EffectSolver::needs_columns(), and true if empty.
  MembersWithin(const Assignment& assignment, const std::vector<Absorption>& absorptions, const Indices& with_columns,
                Blocks& blocks, const Members::Consumer& consumer);

  Block& block(Index cluster) { return members_.block(cluster); }
  void read_all();

  // The consumer calls one of these two for each block. The first leaves each column its mean, unless it is absorbed.
  void subtract(Index cluster, Block& block);
  void add_level_sums(Index cluster, const Block& block, Matrix* sums);

 private:
  Columns columns(Index cluster, const Block& block) const;

  Blocks& blocks_;
  const Indices with_columns_;
  std::vector<Within> withins_;
  bool noting_;
  Members members_;
};

bool any_nested(const std::vector<Absorption>& absorptions);

// Solves for the effects of the covariates and the dose, and then sums what they leave.
struct WithinDosePass final : Pass {
  Assignment assignment;
  std::vector<Absorption> absorptions;
  Indices with_columns;
  // These three are empty until the dose models are known.
  std::vector<DoseModel> doses;
  std::vector<Histogram> histograms;
  std::vector<MomentBins> bins;
  CLDRF_FIELDS(assignment, absorptions, with_columns, doses, histograms, bins)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return any_nested(absorptions); }
};

struct WithinDoses {
  std::vector<Absorption> absorptions;
  std::vector<Matrix> grams;      // of dose_terms()
  std::vector<Cluster> clusters;  // with a normal model of what is left of the dose, and its percentiles
};

WithinDoses within_doses(const Rows& rows, const Summary& summary, bool nested);

}  // namespace cldrf
