#include "influence/pass.hpp"

#include "influence/few_units.hpp"
#include "influence/thinning.hpp"

namespace cldrf {
namespace {

constexpr double kDoseStep = 1e-6;
constexpr double kMostLeverage = 0.95;

struct Leverages : std::vector<Leverage> {
  explicit Leverages(const std::vector<Estimate>& estimates) {
    for (const Estimate& estimate : estimates) emplace_back(Cholesky(estimate.curvature));
  }
};

// Adds the rows that were kept, with their number of copies in kShare.
class Tally {
 public:
  Tally(const InfluencePass& pass, const Block& like, const Table& table)
      : pass_(pass),
        block_(like),
        memberships_(pass.assignment, block_),
        parts_(pass.parts()),
        sums_(pass.meat() + Meat::place(Meat::kFurtherSums, pass.parts())),
        few_units_(pass.sampling.with_units ? std::make_unique<FewUnits>(pass.estimates, pass.sampling, table, block_,
                                                                         &sums_[pass.few_units(0)])
                                            : nullptr),
        meat_(parts_, &sums_[pass.meat()], pass.sampling, few_units_.get()) {
    for (Index c = 0; c < count_of(pass.estimates); ++c)
      equations_.emplace_back(pass.estimates[c], (*leverages_)[c], pass.outcome, block_, pass.sampling.with_units);
  }

  void note(const Block& block) {
    block_ = block;
    const Strips& shares = memberships_.update();
    for (Index c = 0; c < count_of(shares); ++c) equations_[c].note(block_[kWeight] * shares[c]);
  }

  void add(const Block& block, const Indices& active) {
    block_ = block;
    const Strips& shares = memberships_.update(true);
    rivals_.clear();
    for (const ProfileBounds& bounds : pass_.assignment.point_masses.profile_bounds) {
      for (const LogOdds& log_odds : bounds.extremes)
        rivals_.push_back(memberships_.with_log_odds(bounds.mass, log_odds));
    }
    for (const Index part : active)
      part < count_of(shares) ? add_cluster(part, shares[part], count_of(active) < pass_.parts())
                              : memberships_.scores(parts_.back());
    meat_.add(active, block_, block_[kShare]);
  }

  Sums finish(const Indices& active) {
    meat_.finish(active);
    if (few_units_) few_units_->finish();
    return std::move(sums_);
  }

 private:
  Matrix& sum(Index cluster, InfluencePass::ClusterSum which, Index columns) {
    Matrix& matrix = sums_[pass_.cluster_sum(cluster, which)];
    if (matrix.size() == 0) matrix.setZero(count_of(parts_[cluster]), columns);
    return matrix;
  }

  // Where the membership is `sure`, the mixture does not move it.
  void add_cluster(Index c, const Strip& share, bool sure) {
    Strips& values = parts_[c];
    const Strip weight = block_[kWeight] * share;
    equations_[c].evaluate(values);
    if (few_units_) few_units_->load(c, equations_[c], values, share);
    const Strip inflation = few_units_ ? ones() : hc2_factor(weight * equations_[c].leverage(), kMostLeverage);
    add_dose_slopes(c, weight * block_[kShare]);
    if (pass_.assignment.estimated() && !sure) add_mixture_slopes(c);
    if (!rivals_.empty()) add_profile_bounds(c, share);
    const Layout layout(pass_.estimates[c]);
    for (Strip& value : values) value *= weight;
    for (Index j = layout.outcome; j < layout.averages; ++j) values[j] *= inflation;
    if (few_units_) few_units_->add_random_levels(c, values);
  }

  // By finite differences, so that any dose model and any term is covered.
  void add_dose_slopes(Index c, const Strip& weight) {
    const Strips& values = parts_[c];
    Columns design = dose_design(block_);
    Matrix& slopes = sum(c, InfluencePass::kByDose, count_of(design) + 1);
    const double shift = kDoseStep * pass_.estimates[c].cluster.curve.dose.resolution();
    equations_[c].evaluate_moved(shift, 0, moved_);
    for (Index j = 0; j < count_of(moved_); ++j) moved_[j] -= values[j];
    add_cross(columns_of(moved_), design, weight / shift, block_.rows, slopes);
    equations_[c].evaluate_moved(0, kDoseStep, moved_);
    for (Index j = 0; j < count_of(moved_); ++j)
      slopes(j, count_of(design)) += (weight * (moved_[j] - values[j])).sum() / kDoseStep;
  }

  void add_mixture_slopes(Index c) {
    memberships_.slopes(c, moved_);
    add_cross(columns_of(parts_[c]), columns_of(moved_), block_[kWeight] * block_[kShare], block_.rows,
              sum(c, InfluencePass::kByMixture, count_of(moved_)));
  }

  void add_profile_bounds(Index c, const Strip& share) {
    Strips changes;
    for (const Strips& rival : rivals_) changes.push_back(rival[c] - share);
    add_cross(columns_of(parts_[c]), columns_of(changes), block_[kWeight] * block_[kShare], block_.rows,
              sum(c, InfluencePass::kByBounds, count_of(changes)));
  }

  const InfluencePass& pass_;
  std::shared_ptr<const Leverages> leverages_ = pass_.leverages.of<Leverages>({}, pass_.estimates);
  Block block_;
  Memberships memberships_;
  std::deque<Equations> equations_;
  std::vector<Strips> parts_, rivals_;
  Strips moved_;
  Sums sums_;
  std::unique_ptr<FewUnits> few_units_;
  Meat meat_;
};

}  // namespace

Index InfluencePass::few_units(Index cluster) const {
  return count_of(estimates) * kClusterSums + cluster * FewUnits::sums_per_cluster();
}

Sums InfluencePass::sum(Blocks& blocks) const {
  Block& block = blocks.block();
  Tally tally(*this, block, blocks.table());
  while (reads_twice() && blocks.next()) tally.note(block);
  blocks.rewind();
  const Indices every_part = up_to(count_of(estimates) + assignment.estimated());
  Indices slots = up_to(count_of(block.strips));
  std::erase_if(slots, [](Index slot) { return slot == kShare || slot == kExpected || slot == kGps; });

  // A row that is in one cluster alone has no equations for the others, so such rows are summed cluster by cluster.
  const bool apart = !by_unit() && !sampling.stratified() && assignment.point_masses.log_odds.empty();
  std::vector<Batch> batches;
  for (Index c = 0; apart && c < count_of(estimates); ++c) {
    const Indices parts = assignment.mixture ? Indices{c, every_part.back()} : Indices{c};
    batches.emplace_back(block, slots, [&, parts](Block& kept) { tally.add(kept, parts); });
  }
  batches.emplace_back(block, slots, [&](Block& kept) { tally.add(kept, every_part); });
  Memberships memberships(assignment, block);
  std::optional<Thinning> thinning;
  if (thinned) thinning.emplace(estimates, outcome, block);
  while (blocks.next()) {
    const Strips& shares = memberships.update();
    Strip copies = thinned ? thinning->copies(shares) : ones();
    for (Index c = 0; c + 1 < count_of(batches); ++c) {
      const Strip sure = (shares[c] >= 1 - kLeastMembership).select(copies, 0.0);
      batches[c].take(block, sure, 0);
      copies -= sure;
    }
    batches.back().take(block, copies, 0);
  }
  for (Batch& batch : batches) batch.flush();
  return tally.finish(every_part);
}

}  // namespace cldrf
