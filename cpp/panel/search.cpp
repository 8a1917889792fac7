#include "panel/search.hpp"

#include "algebra/dense.hpp"
#include "base/sort.hpp"
#include "panel/growth.hpp"
#include "panel/merge.hpp"

namespace cldrf::panel {
namespace {

constexpr Index kMostUnitComponents = 10;
constexpr Index kIdleComponents = 2;  // added without gain before the search ends
constexpr double kInContention = 10;  // in BIC

// The fit in which each unit is held in the component of its label. It counts as collapsed, being no maximum.
Finding held_finding(const Pilot& pilot, const Panel& labelled, Index labels, double units) {
  UnitMixture start = pilot.single.mixture;
  start.parameters = Matrix(start.parameters.replicate(1, labels));
  UnitFit fit = ascend(blocks_of(labelled), start);
  fit.run.objective = likelihood_sums(fit.mixture, pilot.blocks, kValue)[kValue](0);
  fit.run.ending = Ending::kCollapsed;
  return {fit, up_to(labels), {labels, fit.bic(units), labels, false}};
}

// In equal parts, by the units' own slopes.
Panel ranked_by_slope(const Pilot& pilot, Index parts) {
  const UnitMixture& single = pilot.single.mixture;
  const Indices order = order_of(for_each_unit(pilot.blocks, [&](const UnitBlock& block) {
    return Leftover(block, to_residual(single.coefficients(0)), single.variation(0)).line.slope;
  }));
  Panel panel = pilot.panel;
  for (Index rank = 0; rank < count_of(order); ++rank) panel.units[order[rank]].label = rank * parts / count_of(order);
  return panel;
}

}  // namespace

bool has_enough_units(const Pilot& pilot, const UnitMixture& mixture, const Indices& cluster_of) {
  return std::ranges::min(likeliest_counts(posteriors(mixture, pilot.blocks), cluster_of)) >= kLeastUnits;
}

std::vector<Finding> search_units(const Pilot& pilot, Index reach, Runtime& runtime) {
  Growth growth(pilot, runtime);
  std::map<Index, Finding> best;
  const auto offer = [&](const UnitFit& fit, const Indices& groups, bool distinct) {
    const Tried tried{std::ranges::max(groups) + 1, fit.bic(growth.units()), count_of(groups), distinct};
    const auto merit = [](const Tried& one) { return std::pair(!one.distinct, one.criterion); };
    if (!best.contains(tried.clusters) || merit(tried) < merit(best.at(tried.clusters).tried))
      best.insert_or_assign(tried.clusters, Finding{fit, groups, tried});
  };
  offer(pilot.single, {0}, true);
  double least = pilot.single.bic(growth.units());
  const Index most = std::min(std::max(kMostUnitComponents, reach + kIdleComponents), count_of(pilot.panel.units));
  for (Index components = 2, leader = 1; components <= most; ++components) {
    if (components > std::max(leader, best.contains(reach) ? 1 : reach) + kIdleComponents) break;
    runtime.announce("Searching, with " + std::to_string(components) + " components");
    const UnitFit fit = growth.next();
    const double criterion = fit.bic(growth.units());
    const bool tested = criterion < least + kInContention || components == reach;
    const Groups groups = merge_components(pilot, fit.mixture, tested);
    if (tested) offer(fit, groups.clusters, true);
    offer(fit, groups.large, false);
    if (criterion < least) least = criterion, leader = components;
  }
  for (Index count = 2; count <= reach; ++count) {
    if (!best.contains(count))
      best.emplace(count, held_finding(pilot, ranked_by_slope(pilot, count), count, growth.units()));
  }
  std::vector<Finding> found;
  for (auto& [count, finding] : best) found.push_back(std::move(finding));
  return found;
}

Finding follow_labels(const Pilot& pilot, const Subsample& sample, Index labels) {
  const UnitDesign& design = pilot.single.mixture.design;
  Panel labelled = panel_of(sample.table, sample.scaling, sample.runtime, design, labels);
  labelled.take_off(design.effects);
  const Growth growth(pilot, sample.runtime);
  const Finding held = held_finding(pilot, labelled, labels, growth.units());
  const UnitFit fit = growth.refined(ascend(pilot.blocks, held.fit.mixture));
  if (!has_enough_units(pilot, fit.mixture, held.cluster_of)) return held;
  return {fit, held.cluster_of, {labels, fit.bic(growth.units()), labels}};
}

std::optional<double> preference_for_several(const std::vector<Finding>& found) {
  std::optional<double> preference;
  for (const Finding& one : found) {
    const double lead = found.front().tried.criterion - one.tried.criterion;
    if (one.tried.clusters > 1 && one.tried.distinct && !(preference >= lead)) preference = lead;
  }
  return preference;
}

Pilot simulated(Pilot pilot, Random random) {
  Panel& panel = pilot.panel;
  const UnitMixture& single = pilot.single.mixture;
  const Vector variation = single.variation(0), spread = variation.array().exp();
  Vector noise(panel.rows());
  for (const Panel::Unit& unit : panel.units) {
    // Wilson and Hilferty's chi-square.
    const double variance = 2 / (9 * spread[kLogFreedom]);
    const double scale = std::pow(std::max(1 - variance + std::sqrt(variance) * random.normal(), 0.1), -1.5);
    const double level = spread[kLogLevelSpread] * random.normal(), slope = spread[kLogSlopeSpread] * random.normal();
    for (Index row = unit.begin; row < unit.begin + unit.rows; ++row) {
      noise[row] =
          scale * (level + slope * (panel.dose[row] - variation[kPivot]) + spread[kLogNoise] * random.normal());
    }
  }
  panel.columns.rightCols(1) += panel.prepared(noise) - times(panel.columns, to_residual(single.coefficients(0)));
  pilot.blocks = blocks_of(panel);
  pilot.single = ascend(pilot.blocks, single);
  return pilot;
}

}  // namespace cldrf::panel
