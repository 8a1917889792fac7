#include "search/search.hpp"

#include "search/constants.hpp"
#include "search/growth.hpp"
#include "search/merge.hpp"

namespace cldrf {
namespace {

// Whether most of the other fits that could keep these groups apart do so, as far as the search need have gone. The
// best of them breaks a tie.
bool is_stable(const Growth::Fits& fits, const std::vector<Merged>& merged, Index components,
               Partition Merged::* kind) {
  const Partition& own = merged[components - 1].*kind;
  const Index last = std::min<Index>(std::max(components, best_of(fits)) + kPatience, count_of(fits));
  Index votes = 0, casting_vote = 0;
  double least = INFINITY;
  for (Index other = own.count(); own.count() > 1 && other <= last; ++other) {
    const Fitted& voter = fits.at(other);
    // More components with less likelihood are only a search that failed.
    const bool failed = other > components && voter.moments.log_likelihood < fits.at(components).moments.log_likelihood;
    if (other == components || voter.collapsed() || failed) continue;
    const Index vote = own.is_kept_by(merged[other - 1].*kind) ? 1 : -1;
    votes += vote;
    if (voter.bic() < least) least = voter.bic(), casting_vote = vote;
  }
  return 2 * votes + casting_vote >= 0;
}

void add_findings(const Subsample& sample, const Growth::Fits& fits, Findings& found) {
  std::vector<Merged> merged(fits.size());
  sample.runtime.parallel_for(count_of(merged), [&](Index i) {
    if (const Fitted& fit = fits.at(i + 1); !fit.collapsed()) merged[i] = merge_components(sample, fit);
  });
  for (Index components = 1; components <= count_of(fits); ++components) {
    const Fitted& fit = fits.at(components);
    const double criterion = criterion_of(sample, fit);
    const auto& [modes, clusters] = merged[components - 1];
    const Index shapes = fit.collapsed() ? components : clusters.count();
    const auto add = [&](const Partition& parts, Grouping grouping) {
      const Tried tried{parts.count(), criterion, components, grouping == Grouping::kClusters};
      found.push_back({fit, parts.group_of, tried, grouping, shapes});
    };
    if (!fit.collapsed()) {
      const auto stable = [&](auto kind) { return is_stable(fits, merged, components, kind); };
      add(clusters, stable(&Merged::clusters) ? Grouping::kClusters : Grouping::kModes);
      add(modes, stable(&Merged::modes) ? Grouping::kLevels : Grouping::kModes);
    }
    add({numbered(up_to(components), fit)}, Grouping::kComponents);
  }
  std::ranges::stable_sort(found, {}, [](const Found& one) { return one.tried.criterion; });
}

// Null if no fit has that many. Where the number was `asked` for, modes serve as well as clusters.
const Found* best_with(const Findings& found, Index clusters, bool asked) {
  const Found& best = *std::ranges::min_element(found, {}, [&](const Found& one) {
    return std::tuple(one.tried.clusters != clusters, one.fit.collapsed(),
                      std::max(one.grouping, asked ? Grouping::kModes : Grouping::kClusters));
  });
  return best.tried.clusters == clusters && (asked || !best.fit.collapsed()) ? &best : nullptr;
}

std::vector<const Found*> best_for_each_count(const Findings& found, const Indices& allowed) {
  std::vector<const Found*> best;
  const Index least = allowed.empty() ? 1 : std::ranges::min(allowed);
  for (Index clusters = least; clusters < least + count_of(found); ++clusters) {
    if (!allowed.empty() && place_of(clusters, allowed) < 0) continue;
    if (const Found* one = best_with(found, clusters, clusters == least)) best.push_back(one);
  }
  return best;
}

}  // namespace

Findings search_mixtures(const Subsample& sample, const Recording& recording, const Candidates& candidates,
                         Index reach) {
  Findings found;
  Growth plain(sample, candidates, {.recording = recording}, reach);
  add_findings(sample, plain.explore(), found);
  if (const auto logarithm = logarithm_of(sample, recording)) {
    Growth logged(sample, candidates, {.recording = on_scale_of(*logarithm, recording), .logarithm = logarithm}, reach);
    // One component can misjudge the scale, but only where there are several modes. Without them, further components
    // would merely imitate the other scale. Curves that diverge on one may be parallel on the other.
    const Found& best = choose_mixture(found, {});
    if (const Tried chosen = best.tried; logged.single_criterion() < plain.single_criterion()) {
      if (chosen.clusters == 1 && !levels_of(found, best)) found.clear();
      add_findings(sample, logged.explore(), found);
    } else if (chosen.clusters > 1) {
      const Growth::Fits fits = logged.explore();
      if (criterion_of(sample, fits.at(best_of(fits))) < chosen.criterion) add_findings(sample, fits, found);
    }
  }
  return found;
}

const Found& choose_mixture(const Findings& found, const Indices& allowed) {
  const auto best = best_for_each_count(found, allowed);
  const Found* chosen = best.front();
  for (const Found* one : best) {
    if (one->tried.distinct && one->tried.criterion < chosen->tried.criterion - kClose) chosen = one;
  }
  return *chosen;
}

const Found* levels_of(const Findings& found, const Found& chosen) {
  if (chosen.grouping != Grouping::kClusters) return nullptr;
  const Found* best = nullptr;
  for (const Found& one : found) {
    if (one.grouping != Grouping::kLevels || one.shapes != chosen.tried.clusters) continue;
    if (!best) best = &one;
    if (one.tried.clusters == one.shapes) return one.tried.criterion > best->tried.criterion + kClose ? best : nullptr;
  }
  return best;
}

std::vector<Tried> selection_of(const Findings& found, const Indices& allowed) {
  std::vector<Tried> selection;
  for (const Found* one : best_for_each_count(found, allowed)) selection.push_back(one->tried);
  return selection;
}

std::optional<double> preference_for_several(const Findings& found) {
  const auto several =
      std::ranges::find_if(found, [](const Found& one) { return one.tried.distinct && one.tried.clusters > 1; });
  if (several == found.end()) return std::nullopt;
  return best_with(found, 1, true)->tried.criterion - several->tried.criterion - kClose;
}

}  // namespace cldrf
