#include "diagnostics/prior.hpp"

#include "mixture/point_mass_odds.hpp"

namespace cldrf {
namespace {

constexpr int kPriorRounds = 30;

struct DoseNode {
  double dose, width;  // the width is on the scale on which the GPS is a density
};

// Nodes to integrate over the dose, as dense as the clusters' doses are.
std::vector<DoseNode> dose_nodes(const std::vector<Cluster>& clusters) {
  std::vector<double> doses;
  for (const Cluster& cluster : clusters) {
    for (Index i = 0; i < cluster.dose_percentiles.size(); i += 7) doses.push_back(cluster.dose_percentiles[i]);
  }
  std::ranges::sort(doses);
  const DoseLaw& law = clusters[0].curve.dose.law;
  const auto place = [&](Index i) {
    const double dose = doses[std::clamp<Index>(i, 0, count_of(doses) - 1)];
    return law.gaussian() ? law.transformed(Strip::Constant(dose))[0] : dose;
  };
  std::vector<DoseNode> nodes;
  for (Index i = 0; i < count_of(doses); ++i) nodes.push_back({doses[i], place(i + 1) - place(i - 1)});
  return nodes;
}

}  // namespace

Prior::Prior(const Summary& summary, Block& block)
    : summary_(summary), block_(block), point_mass_terms_(point_mass_terms(block.covariates), block) {
  if (summary.assignment.mixture) step_.emplace(*summary.assignment.mixture, block);
  for (const Cluster& cluster : summary.clusters) shares_.push_back(Strip::Constant(cluster.size.weight));
  normalise(shares_);
}

Strips Prior::update() {
  if (!step_) return shares_;
  const Eigen::Array<bool, kBlockRows, 1> unknown = block_[kDose].isNaN();
  block_[kDose] = unknown.select(0.0, block_[kDose]);
  Strips memberships = given_dose();
  if (!unknown.any()) return memberships;
  const Strips vaguer = given_covariates();
  for (Index c = 0; c < count_of(vaguer); ++c) memberships[c] = unknown.select(vaguer[c], memberships[c]);
  return memberships;
}

// The gate describes the rows at no point mass. Each point mass adds its odds against those.
Strips Prior::given_dose() {
  const Assignment& assignment = summary_.assignment;
  Strips clusters(shares_.size(), Strip::Zero());
  const auto add = [&](double outcome, const auto& odds) {
    block_[kOutcome].setConstant(outcome);
    step_->update();
    for (Index k = 0; k < count_of(assignment.cluster_of); ++k)
      clusters[assignment.cluster_of[k]] += step_->components[k].prior * odds(k);
  };
  add(0, [](Index) { return 1.0; });
  for (Index mass = 0; mass < count_of(assignment.point_masses.log_odds); ++mass) {
    const LogOdds& log_odds = assignment.point_masses.log_odds[mass];
    Strip common;
    combine(point_mass_terms_.build(), log_odds.common.data(), common);
    add(assignment.mixture->form.recording.point_masses[mass], [&](Index k) {
      return point_mass_odds(common + log_odds.shares[k], log_odds.pull.data(), point_mass_distance(*step_, k));
    });
  }
  normalise(clusters);
  return clusters;
}

// The gate needs a dose, and the dose's distribution needs a cluster. This is the membership on which they agree:
// draw a cluster, a dose from its dose model and a cluster from the gate, and repeat.
Strips Prior::given_covariates() {
  const Index count = count_of(shares_);
  std::vector<Strips> moves(count, Strips(count, Strip::Zero()));
  for (const auto [dose, width] : dose_nodes(summary_.clusters)) {
    block_[kDose].setConstant(dose);
    const Strips gate = given_dose();
    for (Index from = 0; from < count; ++from) {
      apply(summary_.clusters[from].curve.dose, block_);
      for (Index to = 0; to < count; ++to) moves[from][to] += (width * block_[kGps] + 1e-200) * gate[to];
    }
  }
  for (Strips& move : moves) normalise(move);
  Strips memberships = shares_;
  for (int round = 0; round < kPriorRounds; ++round) {
    Strips next(count, Strip::Zero());
    for (Index from = 0; from < count; ++from) {
      for (Index to = 0; to < count; ++to) next[to] += memberships[from] * moves[from][to];
    }
    memberships = std::move(next);
  }
  return memberships;
}

}  // namespace cldrf
