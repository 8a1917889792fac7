#include "search/merge.hpp"

#include "search/constants.hpp"
#include "search/modes.hpp"
#include "search/shapes.hpp"

namespace cldrf {
namespace {

// Of the valley between two groups, in standard errors. The more their curves diverge, the less else could explain
// them. On the flank of a large hump, a small one then need only be a shoulder.
double least_depth(double divergence, double size_ratio) {
  if (divergence <= kDiverging) return kSureValley;
  return divergence <= kFarDiverging ? kSlightValley : kSlightValley - 1 + std::min(size_ratio, 1 / size_ratio);
}

// The wide components in two clusters' tails have no valley between them, so merging can put one in the wrong cluster.
// It moves to the cluster that has its shape, if it adjoins a component there.
void move_strays(const Shapes& shapes, Indices& cluster_of, const auto& are_parted) {
  const Indices components = up_to(count_of(cluster_of));
  for (const Index k : components) {
    const auto fits_in = [&](Index cluster) { return shapes.fits_in(k, cluster, cluster_of); };
    if (fits_in(cluster_of[k])) continue;
    const auto host =
        std::ranges::find_if(components, [&](Index j) { return fits_in(cluster_of[j]) && !are_parted(k, j); });
    if (host != components.end()) cluster_of[k] = cluster_of[*host];
  }
}

// Of the rows that both are sure of.
Eigen::ArrayXXd cross_table(const Partition& a, const Partition& b) {
  Eigen::ArrayXXd counts = Eigen::ArrayXXd::Zero(a.count(), b.count());
  for (Index row = 0; row < count_of(a.labels); ++row) {
    if (a.labels[row] >= 0 && b.labels[row] >= 0) ++counts(a.labels[row], b.labels[row]);
  }
  return counts;
}

}  // namespace

bool Partition::is_kept_by(const Partition& other) const {
  const Eigen::ArrayXXd shared = cross_table(*this, other);
  Array kept = Array::Zero(count());
  for (Index group = 0, home = 0; group < shared.cols(); ++group) {
    const double most = shared.col(group).maxCoeff(&home);
    kept[home] += most;
  }
  return (kept > kAgreement * shared.rowwise().sum()).all();
}

bool Partition::agrees_with(const Partition& other) const {
  const Eigen::ArrayXXd shared = cross_table(*this, other);
  return shared.matrix().trace() >= kAgreement * shared.sum();
}

Partition partition_of(const Placement& placed, const Indices& group_of) {
  Partition partition{group_of, Indices(placed.weight.size(), -1)};
  Eigen::ArrayXXd members = Eigen::ArrayXXd::Zero(placed.weight.size(), partition.count());
  for (Index k = 0; k < count_of(group_of); ++k) members.col(group_of[k]) += placed.posterior.col(k);
  for (Index group = 0; group < members.cols(); ++group) {
    for (Index row = 0; row < members.rows(); ++row) {
      if (members(row, group) > kSureMember) partition.labels[row] = group;
    }
  }
  return partition;
}

Indices numbered(Indices leaders, const Fitted& fit) {
  Indices order = up_to(count_of(leaders)), met;
  std::ranges::stable_sort(order, {}, [&](Index k) { return fit.moments.mean_outcome(k); });
  for (const Index k : order) leaders[k] = include(leaders[k], met);
  return leaders;
}

// The closest pairs go first.
Merged merge_components(const Subsample& sample, const Fitted& fit) {
  Indices leader = up_to(fit.mixture.form.components);
  if (leader.size() == 1) return {{leader}, {leader}};
  const Placement placed(sample, fit.mixture);
  const Shapes shapes(sample, fit, placed);
  const Modes modes(sample, fit.mixture.form, placed);
  const std::vector<Group> alone = groups_of(placed);
  std::vector<Group> groups = alone;
  std::vector<std::tuple<double, Index, Index>> pairs;
  for (const Index b : leader) {
    for (Index a = 0; a < b; ++a) pairs.emplace_back(Meeting(placed, groups[a], groups[b]).distance(), a, b);
  }
  std::ranges::sort(pairs);

  const auto merge_unless = [&](const auto& kept_apart) {
    for (const auto& [distance, first, second] : pairs) {
      const Index a = leader[first], b = leader[second];
      if (a == b || kept_apart(groups[a], groups[b])) continue;
      groups[a].absorb(groups[b]);
      std::ranges::replace(leader, b, a);
    }
  };
  const auto divergence = [&](const Group& a, const Group& b) { return shapes.divergence(a.components, b.components); };
  const auto differ = [&](const Group& a, const Group& b) { return divergence(a, b) > kMaterial; };
  const auto parted = [&](const Group& a, const Group& b) {
    return modes.are_parted(a, b, least_depth(divergence(a, b), a.members.sum() / b.members.sum()));
  };
  merge_unless(parted);
  Partition humps = partition_of(placed, numbered(leader, fit));
  merge_unless(differ);
  move_strays(shapes, leader, [&](Index a, Index b) { return parted(alone[a], alone[b]); });
  return {std::move(humps), partition_of(placed, numbered(leader, fit))};
}

}  // namespace cldrf
