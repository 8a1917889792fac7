#include "membership/assignment.hpp"

#include "rows/lottery.hpp"

#include "mixture/scores.hpp"

namespace cldrf {

Assignment by_labels(Index count, Index slot) { return {up_to(count), slot}; }

Memberships::Memberships(const Assignment& assignment, const Block& block)
    : parts(assignment.cluster_of.size()), assignment_(assignment), block_(block), clusters_(assignment.clusters()) {
  if (assignment.known && count_of(block.strips) - block.ids < kCovariates + block.covariates + count_of(parts)) {
    throw InputError(
        "This fit took its memberships from an earlier fit, and cannot place rows itself. Use the earlier fit.");
  }
  if (assignment.mixture) step.emplace(*assignment.mixture, block);
  if (assignment.units) placing_.emplace(*assignment.units, block);
}

const Strips& Memberships::update(bool with_scores) {
  if (step) with_scores || !assignment_.point_masses.log_odds.empty() ? step->update() : step->update_posteriors();
  if (placing_) parts = placing_->update();
  for (Index k = 0; !placing_ && k < count_of(parts); ++k) {
    if (step) {
      parts[k] = step->components[k].posterior;
    } else if (assignment_.known) {
      parts[k] = block_.known_membership(k);
    } else if (assignment_.slot == kNoSlot) {
      parts[k].setOnes();
    } else {
      parts[k] = (block_[assignment_.slot] == static_cast<double>(k)).select(Strip::Ones(), 0.0);
    }
  }
  for (Index mass = 0; mass < count_of(assignment_.point_masses.log_odds); ++mass) {
    place_point_mass(*step, block_, assignment_.mixture->form.recording.point_masses[mass],
                     assignment_.point_masses.log_odds[mass], parts);
  }
  merge(parts, clusters_);
  return clusters_;
}

Strips Memberships::with_log_odds(Index mass, const LogOdds& log_odds) const {
  Strips shares = parts, clusters(clusters_.size());
  place_point_mass(*step, block_, assignment_.mixture->form.recording.point_masses[mass], log_odds, shares);
  merge(shares, clusters);
  return clusters;
}

void Memberships::scores(Strips& out) const {
  Strips shares = parts;
  const Strip weight = placing_ ? placing_->weight() : step->weight;
  for (Strip& share : shares) share *= weight;
  expand(shares, out);
}

void Memberships::slopes(Index cluster, Strips& out) const {
  Strips changes = parts;
  for (Index k = 0; k < count_of(changes); ++k)
    changes[k] *= (assignment_.cluster_of[k] == cluster ? 1.0 : 0.0) - clusters_[cluster];
  expand(changes, out);
}

void Memberships::expand(const Strips& shares, Strips& out) const {
  if (placing_) return placing_->scores(shares, out);
  ScoreFactors factors(*step);
  factors.update(shares);
  factors.expand(out);
}

void Memberships::merge(const Strips& shares, Strips& clusters) const {
  const Indices& cluster_of = assignment_.cluster_of;
  for (Index k = 0; k < count_of(shares); ++k) {
    if (place_of(cluster_of[k], cluster_of) == k) {
      clusters[cluster_of[k]] = shares[k];
    } else {
      clusters[cluster_of[k]] += shares[k];
    }
  }
}

Members::Members(const Assignment& assignment, Blocks& blocks, const Consumer& consumer, Indices further)
    : blocks_(blocks), memberships_(assignment, blocks.block()) {
  std::ranges::copy(data_slots(blocks.block()), std::back_inserter(further));
  for (Index cluster = 0; cluster < assignment.clusters(); ++cluster) {
    batches_.emplace_back(blocks.block(), further, [=](Block& block) { consumer(cluster, block); });
  }
}

void Members::read_all(bool numbered) {
  while (blocks_.next()) {
    if (numbered) blocks_.block()[kUnit] = positions_in(blocks_.block());
    const Strips& shares = memberships_.update();
    for (Index c = 0; c < count_of(batches_); ++c) {
      blocks_.prefetch(c, count_of(batches_));
      batches_[c].take(blocks_.block(), shares[c], kLeastMembership);
    }
  }
  for (Batch& batch : batches_) batch.flush();
}

}  // namespace cldrf
