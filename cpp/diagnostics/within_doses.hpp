// Under fixed effects a curve compares the rows of a level with each other. So do its checks.
#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// The columns that the effects are taken off. The first is one.
struct AbsorbedColumns {
  Index count = 0;
  std::function<Columns(Index cluster, const Block&)> build;  // without it: one, the covariates and the dose
};

// Hands each cluster's rows to a consumer, which may take the fixed effects off some columns.
class MembersWithin {
 public:
  // Without absorptions there are no effects. `with_columns` is as EffectSolver::needs_columns(), and true if empty.
  MembersWithin(const Assignment& assignment, const std::vector<Absorption>& absorptions, const Indices& with_columns,
                Blocks& blocks, const Members::Consumer& consumer, AbsorbedColumns absorbed = {});

  Block& block(Index cluster) { return members_.block(cluster); }
  void read_all();

  // The consumer calls one of these for each block. A column keeps its mean, unless it is absorbed.
  Columns within(Index cluster, const Block& block);
  void subtract(Index cluster, Block& block);  // from the block's own covariates and dose
  void add_level_sums(Index cluster, const Block& block, Matrix* sums);

 private:
  Columns columns(Index cluster, const Block& block) const;

  Blocks& blocks_;
  const AbsorbedColumns absorbed_;
  const Indices with_columns_;
  std::vector<Within> withins_;
  bool noting_;
  Members members_;
};

bool any_nested(const std::vector<Absorption>& absorptions);

// Runs a pass until the effects of its `size` columns are solved. `absorptions` and `with_columns` are its own members,
// and each cluster's sums start with Within's.
void solve_effects(const Rows& rows, const Pass& pass, bool nested, Index clusters, Index size,
                   std::vector<Absorption>& absorptions, Indices& with_columns);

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
