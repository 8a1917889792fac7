#include "search/merge.hpp"

#include "search/constants.hpp"
#include "search/modes.hpp"
#include "search/shapes.hpp"

namespace cldrf {

bool Partition::is_kept_by(const Partition& other) const {
  Eigen::ArrayXXd shared = Eigen::ArrayXXd::Zero(count(), other.count());
  for (Index row = 0; row < count_of(labels); ++row) {
    if (labels[row] >= 0 && other.labels[row] >= 0) ++shared(labels[row], other.labels[row]);
  }
  Array kept = Array::Zero(count());
  for (Index group = 0, home = 0; group < shared.cols(); ++group) {
    const double most = shared.col(group).maxCoeff(&home);
    kept[home] += most;
  }
  return (kept > kAgreement * shared.rowwise().sum()).all();
}

Indices numbered(Indices leaders, const Fitted& fit) {
  Indices order = up_to(count_of(leaders)), met;
  std::ranges::stable_sort(order, {}, [&](Index k) { return fit.moments.mean_outcome(k); });
  for (const Index k : order) leaders[k] = include(leaders[k], met);
  return leaders;
}

// The closest pairs go first. A group's curve is that of its largest component, which leads it.
Merged merge_components(const Subsample& sample, const Fitted& fit) {
  Indices leader = up_to(fit.mixture.form.components);
  if (leader.size() == 1) return {{leader}, {leader}};
  const Placement placed(sample, fit.mixture);
  const Shapes shapes(sample, fit, placed);
  const Modes modes(sample, fit.mixture.form);
  std::vector<Group> groups;
  std::vector<std::tuple<double, Index, Index>> pairs;
  for (const Index b : leader) {
    groups.push_back({placed.weight * placed.posterior.col(b), placed.prior.col(b), placed.prior.col(b),
                      placed.residual.col(b), placed.scale.col(b)});
    for (Index a = 0; a < b; ++a) pairs.emplace_back(modes.distance(groups[a], groups[b]), a, b);
  }
  std::ranges::sort(pairs);

  const auto merged_unless = [&](const auto& kept_apart) {
    for (const auto& [distance, first, second] : pairs) {
      Index a = leader[first], b = leader[second];
      if (a == b || kept_apart(a, b)) continue;
      if (fit.moments.sizes[a] < fit.moments.sizes[b]) std::swap(a, b);
      groups[a].absorb(groups[b]);
      std::ranges::replace(leader, b, a);
    }
    Partition partition{numbered(leader, fit), Indices(sample.count(), -1)};
    for (const Index k : leader) {
      for (Index row = 0; row < sample.count(); ++row) {
        if (groups[k].members[row] > kSureMember * placed.weight[row]) partition.labels[row] = partition.group_of[k];
      }
    }
    return partition;
  };
  const auto differ = [&](Index a, Index b) { return shapes.divergence(a, b) > kMaterial; };
  const auto parted = [&](Index a, Index b) {
    return modes.are_parted(groups[a], groups[b], shapes.divergence(a, b) > kDiverging ? kSlightValley : kSureValley);
  };
  Partition humps = merged_unless(parted);
  return {std::move(humps), merged_unless(differ)};
}

}  // namespace cldrf
