#include "search/tails.hpp"

#include "search/merge.hpp"
#include "search/shapes.hpp"

namespace cldrf {
namespace {

Index largest_in(const Found& found, Index cluster) {
  return std::ranges::max(up_to(count_of(found.cluster_of)), {},
                          [&](Index k) { return (found.cluster_of[k] == cluster) * found.fit.moments.sizes[k]; });
}

// With a copy of one component in another cluster. Each of the two keeps its level, and takes its cluster's slopes.
Found divided(const Subsample& sample, const Found& found, Index component, Index other, const Limits& limits) {
  const Mixture& before = found.fit.mixture;
  Form form = before.form;
  const Index copy = form.components++, own = count_of(form.own), gate = count_of(form.gate);
  Found trial = found;
  trial.cluster_of.push_back(other);
  Mixture start = widened(before, form);
  for (const Index k : {component, copy}) {
    std::copy_n(before.own(largest_in(found, trial.cluster_of[k])), own, &start.parameters[k * own]);
    start.parameters[k * own] = *before.own(component);
  }
  start.parameters[form.scales_at() + copy] = std::log(before.scale(component));
  if (component > 0) std::copy_n(before.gate(component), gate, &start.parameters[form.gate_at() + (copy - 1) * gate]);
  trial.fit = run_em(sample.rows(), std::move(start), limits);
  return trial;
}

// The components whose shape is not that of the rest of their cluster.
Indices strays_in(const Subsample& sample, const Found& found, const Placement& placed) {
  const Shapes shapes(sample, found.fit, placed);
  Indices strays = up_to(count_of(found.cluster_of));
  std::erase_if(strays, [&](Index k) {
    const Index cluster = found.cluster_of[k];
    return k == largest_in(found, cluster) || shapes.fits_in(k, cluster, found.cluster_of);
  });
  return strays;
}

}  // namespace

Found with_own_tails(const Subsample& sample, Found found, const Limits& limits) {
  if (found.fit.collapsed() || count_of(found.cluster_of) == found.tried.clusters) return found;
  found.fit.moments = run_em(sample.rows(), found.fit.mixture, {1}).moments;  // the search may have discounted the rows
  const Placement placed(sample, found.fit.mixture);
  const Partition judged = partition_of(placed, found.cluster_of);
  const Indices first = strays_in(sample, found, placed);
  Indices strays = first;
  for (const Index k : first) {
    for (Index other = 0; other < judged.count() && place_of(k, strays) >= 0; ++other) {
      if (other == found.cluster_of[k]) continue;
      Found trial = divided(sample, found, k, other, limits);
      if (trial.fit.collapsed() || trial.fit.moments.log_likelihood <= found.fit.moments.log_likelihood) continue;
      const Placement moved(sample, trial.fit.mixture);
      const Indices left = strays_in(sample, trial, moved);
      if (left.size() < strays.size() && judged.agrees_with(partition_of(moved, trial.cluster_of)))
        found = std::move(trial), strays = left;
    }
  }
  return found;
}

}  // namespace cldrf
