#include "diagnostics/within_doses.hpp"

#include "absorption/solver.hpp"
#include "curves/outcome.hpp"

namespace cldrf {
namespace {

enum WithinDoseSum { kGramWithin = Within::kSums, kDosesWithin, kExpectedWithin, kWithinDoseSums };

}  // namespace

void solve_effects(const Rows& rows, const Pass& pass, bool nested, Index clusters, Index size,
                   std::vector<Absorption>& absorptions, Indices& with_columns) {
  std::vector<EffectSolver> solvers(clusters, EffectSolver(nested));
  absorptions.assign(clusters, solvers[0].request());
  with_columns.assign(clusters, true);
  while (!std::ranges::all_of(absorptions, &Absorption::solved)) {
    const Sums sums = rows.sum(pass);
    for (Index c = 0; c < clusters; ++c) {
      if (absorptions[c].solved()) continue;
      const Matrix* own = &sums[c * count_of(sums) / clusters];
      if (own[Within::kMoments].size() == 0) {  // these rows have none of the cluster
        absorptions[c].means = absorptions[c].varies = Vector::Zero(size);
        continue;
      }
      solvers[c].update(own);
      absorptions[c] = solvers[c].request(), with_columns[c] = solvers[c].needs_columns();
    }
  }
}

bool any_nested(const std::vector<Absorption>& absorptions) {
  return std::ranges::any_of(absorptions, &Absorption::nested);
}

MembersWithin::MembersWithin(const Assignment& assignment, const std::vector<Absorption>& absorptions,
                             const Indices& with_columns, Blocks& blocks, const Members::Consumer& consumer,
                             AbsorbedColumns absorbed)
    : blocks_(blocks),
      absorbed_(std::move(absorbed)),
      with_columns_(with_columns.empty() ? Indices(absorptions.size(), true) : with_columns),
      noting_(any_nested(absorptions)),
      members_(
          assignment, blocks,
          [this, consumer](Index c, Block& block) {
            if (!noting_) return consumer(c, block);
            withins_[c].note(columns(c, block), block, block[kWeight] * block[kShare]);
          },
          with_effect_slots({}, blocks.block())) {
  const Index size = absorbed_.build ? absorbed_.count : blocks.block().covariates + 2;
  withins_.reserve(absorptions.size());
  for (Index c = 0; c < count_of(absorptions); ++c)
    withins_.emplace_back(absorptions[c], with_columns_[c] ? size : absorptions[c].crossed.rows());
}

Columns MembersWithin::columns(Index cluster, const Block& block) const {
  if (!withins_.empty() && !with_columns_[cluster]) return {};
  if (absorbed_.build) return absorbed_.build(cluster, block);
  Columns columns = dose_design(block);
  columns.push_back(&block[kDose]);
  return columns;
}

void MembersWithin::read_all() {
  if (noting_) members_.read_all(), blocks_.rewind(), noting_ = false;
  members_.read_all();
}

Columns MembersWithin::within(Index cluster, const Block& block) {
  return withins_.empty() ? columns(cluster, block) : withins_[cluster].subtract(columns(cluster, block), block);
}

void MembersWithin::subtract(Index cluster, Block& block) {
  if (withins_.empty()) return;
  const Columns left = within(cluster, block);
  for (Index j = 0; j < block.covariates; ++j) block[kCovariates + j] = *left[j + 1];
  block[kDose] = *left.back();
}

void MembersWithin::add_level_sums(Index cluster, const Block& block, Matrix* sums) {
  withins_[cluster].add_level_sums(columns(cluster, block), block, block[kWeight] * block[kShare], sums);
}

Sums WithinDosePass::sum(Blocks& blocks) const {
  const Index size = blocks.block().covariates + 2;
  Sums sums(kWithinDoseSums * absorptions.size());
  for (Index c = 0; c < count_of(absorptions); ++c) {
    Matrix* own = &sums[c * kWithinDoseSums];
    own[kGramWithin].setZero(size, size);
    if (!doses.empty()) own[kDosesWithin] = Histogram::empty(), own[kExpectedWithin] = bins[c].empty();
  }
  MembersWithin members(assignment, absorptions, with_columns, blocks, [&](Index c, Block& block) {
    Matrix* own = &sums[c * kWithinDoseSums];
    if (!absorptions[c].solved()) return members.add_level_sums(c, block, own);
    members.subtract(c, block);
    const Strip weight = block[kWeight] * block[kShare];
    Columns columns = dose_design(block);
    if (doses.empty()) return columns.push_back(&block[kDose]), add_gram(columns, weight, block.rows, own[kGramWithin]);
    combine(columns, doses[c].coefficients.data(), block[kExpected]);
    histograms[c].add(block[kDose], weight, block.rows, own[kDosesWithin]);
    bins[c].add(block[kExpected], weight, block.rows, own[kExpectedWithin]);
  });
  members.read_all();
  return sums;
}

WithinDoses within_doses(const Rows& rows, const Summary& summary, bool nested) {
  WithinDosePass pass;
  pass.assignment = summary.assignment;
  solve_effects(rows, pass, nested, pass.assignment.clusters(), count_of(rows.scaling.covariates) + 2, pass.absorptions,
                pass.with_columns);
  Sums sums = rows.sum(pass);
  WithinDoses within{pass.absorptions, {}, summary.clusters};
  const auto has_rows = [&](Index c) { return within.grams[c](0, 0) > 0; };
  for (Index c = 0; c < count_of(within.clusters); ++c) {
    const Matrix& gram = within.grams.emplace_back(symmetric(sums[c * kWithinDoseSums + kGramWithin]));
    Cluster& cluster = within.clusters[c];
    pass.histograms.emplace_back(), pass.bins.emplace_back();
    if (has_rows(c)) {
      const Index dose = gram.rows() - 1;
      const double mean = gram(0, dose) / gram(0, 0), variance = gram(dose, dose) / gram(0, 0) - square(mean);
      pass.histograms[c] = {{mean, std::sqrt(std::max(variance, 1e-20))}};
      cluster.curve.dose = fit_dose_model(gram);
      cluster.curve.dose.law = DoseLaw::of(Family::kNormal, rows.scaling.dose);
      pass.bins[c] = span_expected_dose(gram, cluster.size.rows, cluster.curve);
    }
    pass.doses.push_back(cluster.curve.dose);
  }
  sums = rows.sum(pass);
  for (Index c = 0; c < count_of(within.clusters); ++c) {
    if (!has_rows(c)) continue;
    const Matrix* own = &sums[c * kWithinDoseSums];
    Cluster& cluster = within.clusters[c];
    cluster.dose_percentiles = percentiles_of(Distribution(own[kDosesWithin]), {});
    cluster.curve.expected = pass.bins[c].quadrature(own[kExpectedWithin]);
  }
  return within;
}

}  // namespace cldrf
