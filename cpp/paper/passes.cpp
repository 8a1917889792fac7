#include "paper/passes.hpp"

#include "algebra/lanes.hpp"
#include "paper/own_density.hpp"
#include "paper/units.hpp"
#include "rows/batch.hpp"

namespace cldrf {
namespace {

constexpr double kManyMovers = 40;  // in a block

// Finds the cluster whose outcome model misses each row least, and leaves it in kLabel.
class Nearest {
 public:
  Nearest(const PaperModel& model, Block& block)
      : block_(block),
        design_(joined(model.terms, {linear(kOutcome)}), block),
        to_miss_(model.terms.size() + 1, model.coefficients.size()) {
    for (Index k = 0; k < to_miss_.cols(); ++k) to_miss_.col(k) << model.coefficients[k], -1;
  }

  // Tries clusters with the block's present GPS. Cluster 0 starts afresh.
  [[gnu::flatten]] void consider(Index begin, Index end) {
    Lanes *least = lanes_of(least_), *label = lanes_of(block_[kLabel]);
    for_each_combination(design_.build(), &to_miss_(0, begin), end - begin, [=](Index k, Index i, const Lanes& miss) {
      const Lanes square = miss * miss, best = begin + k == 0 ? all_lanes(INFINITY) : least[i];
      label[i] = square < best ? all_lanes(begin + k) : label[i];
      least[i] = smaller(square, best);
    });
  }

  // One cluster's squared misses, with the block's present GPS.
  void misses(Index k, Strip& out) {
    combine(design_.build(), &to_miss_(0, k), out);
    out *= out;
  }

 private:
  Block& block_;
  Design design_;
  Matrix to_miss_;
  Strip least_;
};

void store_labels(Blocks& blocks) {
  std::uint8_t labels[kBlockRows];
  const Strip& from = blocks.block()[kLabel];
  for (Index row = 0; row < kBlockRows; ++row) labels[row] = static_cast<std::uint8_t>(static_cast<int>(from[row]));
  blocks.store_state(labels);
}

// Adds each row to the Gram matrix of its cluster in `slot`, and takes it from that of its cluster in `left`.
[[gnu::flatten]] void add_by_label(const Columns& columns, const Block& block, Index slot, Index left, Index clusters,
                                   Sums& sums) {
  Strip weight;
  const Lanes *whole = lanes_of(block[kWeight]), *labels = lanes_of(block[slot]);
  for (Index k = 0; k < clusters; ++k) {
    const double label = static_cast<double>(k);
    for_each_lanes([&](Index i) { lanes_of(weight)[i] = labels[i] == label ? whole[i] : Lanes{}; });
    if (left != kNoSlot) {
      const Lanes* former = lanes_of(block[left]);
      for_each_lanes([&](Index i) { lanes_of(weight)[i] -= former[i] == label ? whole[i] : Lanes{}; });
    }
    add_gram(columns, weight, block.rows, sums[k]);
  }
}

Sums zero_grams(Index clusters, Index size) { return Sums(clusters, Matrix::Zero(size, size)); }

}  // namespace

Sums SeedPass::sum(Blocks& blocks) const {
  Block& block = blocks.block();
  const Design dose(dose_terms(block.covariates), block);
  Sums sums = zero_grams(clusters, block.covariates + 2);
  std::optional<Nearest> nearest;
  if (model) nearest.emplace(*model, block);
  std::optional<UnitChoices> units;
  if (whole_units) {
    units.emplace(blocks, clusters, [&](Strips& costs) {
      for (Index k = 0; k < clusters; ++k) {
        if (model) {
          apply(model->doses[k], block);
          nearest->misses(k, costs[k]);
        } else {
          costs[k] = (block[kLabel] != static_cast<double>(k)).cast<double>();
        }
      }
    });
  }
  while (blocks.next()) {
    if (units) units->label(block);
    for (Index k = 0; model && !units && k < clusters; ++k) {
      apply(model->doses[k], block);
      nearest->consider(k, k + 1);
    }
    store_labels(blocks);
    add_by_label(dose.columns(), block, kLabel, kNoSlot, clusters, sums);
  }
  return sums;
}

Sums ReassignPass::sum(Blocks& blocks) const {
  Block& block = blocks.block();
  const Index clusters = count_of(model.doses);
  Sums sums = zero_grams(clusters, block.covariates + 2);
  sums.push_back(Matrix::Zero(1, 1));
  Indices slots = data_slots(block);
  slots.insert(slots.end(), {kState, kLabel});
  const auto add_moves = [&](const Block& rows) {
    add_by_label(Design(dose_terms(rows.covariates), rows).columns(), rows, kLabel, kState, clusters, sums);
  };
  Batch movers(block, slots, add_moves);
  Strip moved;
  OwnDensity gps(model.doses, block);
  blocks.skip_labels();
  Nearest nearest(model, block);
  std::optional<UnitChoices> units;
  if (whole_units) {
    units.emplace(blocks, clusters, [&](Strips& costs) {
      gps.apply();
      for (Index k = 0; k < clusters; ++k) nearest.misses(k, costs[k]);
    });
  }
  while (blocks.next()) {
    blocks.prefetch(0, 3);
    if (!units) gps.apply();
    blocks.prefetch(1, 3);
    units ? units->label(block) : nearest.consider(0, clusters);
    blocks.prefetch(2, 3);
    const Lanes *to = lanes_of(block[kLabel]), *from = lanes_of(block[kState]);
    for_each_lanes([&](Index i) { lanes_of(moved)[i] = to[i] != from[i] ? all_lanes(1) : Lanes{}; });
    moved.tail(kBlockRows - block.rows).setZero();
    const double count = sum_of_lanes(block.rows, [&](Index i) { return lanes_of(moved)[i]; });
    if (count == 0) continue;
    sums.back()(0) += count;
    // Rows that stay add nothing, so packing the others pays only when they are few.
    count > kManyMovers ? add_moves(block) : movers.take(block, moved, 0);
    store_labels(blocks);
  }
  movers.flush();
  return sums;
}

Sums RegressPass::sum(Blocks& blocks) const {
  Block& block = blocks.block();
  Sums sums = zero_grams(count_of(model.doses), count_of(model.terms) + 1);
  OwnDensity gps(model.doses, block);
  blocks.skip_labels();
  for (Design outcome(joined(model.terms, {linear(kOutcome)}), block); blocks.next();) {
    blocks.prefetch(0, 3);
    gps.apply();
    blocks.prefetch(1, 3);
    add_by_label(outcome.build(), block, kState, kNoSlot, count_of(sums), sums);
    blocks.prefetch(2, 3);
  }
  return sums;
}

}  // namespace cldrf
