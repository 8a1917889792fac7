#pragma once

#include "mixture/point_masses.hpp"
#include "panel/placing.hpp"
#include "rows/batch.hpp"

namespace cldrf {

// A row with no more than this is not in the cluster at all.
inline constexpr double kLeastMembership = 1e-9;

// The rule that gives each row's memberships: by a mixture of rows or of units, by known memberships, or else by the
// labels in one slot.
struct Assignment {
  Indices cluster_of{0};  // the cluster of each component, known membership or label
  Index slot = kNoSlot;   // with none, all rows are in one cluster
  bool known = false;
  std::optional<Mixture> mixture;
  PointMasses point_masses;
  Matrix information;  // for the mixture's parameters
  std::optional<panel::UnitMixture> units;
  CLDRF_FIELDS(cluster_of, slot, known, mixture, point_masses, information, units)

  Index clusters() const { return std::ranges::max(cluster_of) + 1; }
  bool estimated() const { return mixture || units; }
  bool hard() const { return !estimated() && !known; }
};

// One cluster for each label in a slot.
Assignment by_labels(Index count, Index slot);

// Each row's membership of each cluster, for one block.
class Memberships {
 public:
  Memberships(const Assignment& assignment, const Block& block);

  // Brings the memberships up to date with the block, and `with_scores` also what scores() and slopes() need.
  const Strips& update(bool with_scores = false);

  // The memberships if one point mass had other log odds.
  Strips with_log_odds(Index mass, const LogOdds& log_odds) const;

  // Under a mixture: each row's weighted score for its parameters, and how a cluster's membership moves with them.
  void scores(Strips& out) const;
  void slopes(Index cluster, Strips& out) const;

  std::optional<Posterior> step;
  Strips parts;  // the share of each component, known membership or label

 private:
  void merge(const Strips& shares, Strips& clusters) const;
  void expand(const Strips& shares, Strips& out) const;

  const Assignment& assignment_;
  const Block& block_;
  std::optional<panel::Placing> placing_;
  Strips clusters_;
};

// One batch for each cluster, of the rows that belong to it at all. Their memberships are in kShare.
class Members {
 public:
  using Consumer = std::function<void(Index cluster, Block&)>;

  // The batches carry the rows' data, and any `further` slots.
  Members(const Assignment& assignment, Blocks& blocks, const Consumer& consumer, Indices further = {});

  Block& block(Index cluster) { return batches_[cluster].block(); }
  // `numbered` puts each row's position in kUnit.
  void read_all(bool numbered = false);

 private:
  Blocks& blocks_;
  Memberships memberships_;
  std::vector<Batch> batches_;
};

}  // namespace cldrf
