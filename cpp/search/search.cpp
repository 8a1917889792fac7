#include "search/search.hpp"

#include "base/sort.hpp"
#include "search/growth.hpp"
#include "search/merge.hpp"

namespace cldrf {
namespace {

constexpr double kNearRival = 0.05;  // in BIC per row

// What each further cluster costs beyond BIC, in parameters. A pruned component has few, though a search went into it.
// And where the mean has many terms for its rows, they can be bent to draw the residuals into two heaps.
double cost_of_a_cluster(const Fitted& fit) {
  return 2 + 0.5 * square(count_of(fit.mixture.form.mean())) / fit.moments.weight();
}

// Numbers the clusters by their lowest components, so that nothing after depends on which start won a tie.
Indices numbered(Indices leaders, const Fitted& fit) {
  Indices order = up_to(count_of(leaders)), met;
  sort_by(order, [&](Index k) { return fit.moments.mean_outcome(k); });
  for (const Index k : order) leaders[k] = include(leaders[k], met);
  return leaders;
}

// Adds each fit twice: with its components merged into clusters, and with each as a cluster.
void add_findings(const Subsample& sample, const Growth::Fits& fits, Index reach, std::vector<Found>& found) {
  std::vector<Merged> merged(fits.size());
  sample.runtime.parallel_for(count_of(merged), [&](Index i) {
    if (const Fitted& fit = fits.at(i + 1); !fit.collapsed()) merged[i] = merge_components(sample, fit);
  });
  for (const auto& entry : fits) {
    const Index components = entry.first;
    const Fitted& fit = entry.second;
    const auto add = [&](const Merged& parts, bool distinct) {
      const Indices cluster_of = numbered(parts.leaders, fit);
      const Index clusters = std::ranges::max(cluster_of) + 1;
      const double criterion = criterion_of(sample, fit) + cost_of_a_cluster(fit) * fit.penalty() * (clusters - 1);
      found.push_back({fit, cluster_of, {clusters, criterion, components, distinct}, parts.straddled});
    };
    if (!fit.collapsed() || components <= reach) add({up_to(components)}, false);
    if (!fit.collapsed()) add(merged[components - 1], true);
  }
}

auto merit(const Found& found) {
  return std::tuple(!found.tried.distinct, found.fit.collapsed(), found.tried.criterion);
}

// A fit with a component across two clusters may count them, but would misplace its rows. A near rival then stands in.
std::vector<Found> best_for_each_count(std::vector<Found> all, double rows) {
  std::ranges::stable_sort(all, {}, [](const Found& found) { return std::pair(found.tried.clusters, merit(found)); });
  std::vector<Found> best;
  for (Found& found : all) {
    if (best.empty() || best.back().tried.clusters != found.tried.clusters) {
      best.push_back(std::move(found));
    } else if (best.back().straddled && !found.straddled && found.tried.distinct &&
               found.tried.criterion < best.back().tried.criterion + kNearRival * rows) {
      found.tried.criterion = best.back().tried.criterion;
      best.back() = std::move(found);
    }
  }
  return best;
}

}  // namespace

Findings search_mixtures(const Subsample& sample, const Recording& recording, const Candidates& candidates, Index reach,
                         std::uint64_t seed) {
  std::vector<Growth> scales{{sample, candidates, {.recording = recording}, reach, seed}};
  if (const auto logarithm = logarithm_of(sample, recording)) {
    scales.emplace_back(sample, candidates,
                        Form{.recording = on_scale_of(*logarithm, recording), .logarithm = logarithm}, reach, seed);
    if (scales[1].single_criterion() > scales[0].single_criterion()) scales.pop_back();
  }
  std::vector<Found> all;
  Mixture single;
  for (Growth& growth : scales) {
    const Growth::Fits& fits = growth.explore();
    add_findings(sample, fits, reach, all);
    single = fits.at(1).mixture;
  }
  return {best_for_each_count(std::move(all), sample.weight()), single};
}

const Found& choose_mixture(const std::vector<Found>& found, const Indices& allowed) {
  return *std::ranges::min_element(found, {}, [&](const Found& one) {
    return std::pair(!allowed.empty() && place_of(one.tried.clusters, allowed) < 0, merit(one));
  });
}

}  // namespace cldrf
