#include "panel/search.hpp"

#include "algebra/dense.hpp"
#include "panel/growth.hpp"
#include "panel/merge.hpp"

namespace cldrf::panel {
namespace {

constexpr Index kMostUnitComponents = 10;
constexpr Index kIdleComponents = 2;  // added without gain before the search ends
constexpr double kInContention = 10;  // in BIC
constexpr Index kSingleSteps = 100;

}  // namespace

std::vector<Finding> search_units(const Pilot& pilot, Index reach, Runtime& runtime) {
  Growth growth(pilot, runtime);
  // A finding is the better for being distinct, then for having enough units in each cluster, then by BIC.
  std::map<Index, std::pair<int, Finding>> best;
  const auto offer = [&](const UnitFit& fit, const Indices& groups, int rank) {
    const Tried tried{std::ranges::max(groups) + 1, fit.bic(growth.units()), count_of(groups), rank == 0};
    const auto held = best.find(tried.clusters);
    if (held == best.end() ||
        std::pair(rank, tried.criterion) < std::pair(held->second.first, held->second.second.tried.criterion))
      best.insert_or_assign(tried.clusters, std::pair(rank, Finding{fit, groups, tried}));
  };
  offer(pilot.single, {0}, 0);
  double least = pilot.single.bic(growth.units());
  const Index most = std::min(std::max(kMostUnitComponents, 2 * reach), count_of(pilot.panel.units));
  const auto reached = [&] { return best.contains(reach) && best.at(reach).first < 2; };
  for (Index components = 2, leader = 1; components <= most && (components <= leader + kIdleComponents || !reached());
       ++components) {
    runtime.announce("Searching, with " + std::to_string(components) + " components");
    const UnitFit fit = growth.next();
    const double criterion = fit.bic(growth.units());
    const bool tested = criterion < least + kInContention || components == reach;
    const Groups groups = merge_components(pilot, fit.mixture, tested);
    if (tested) offer(fit, groups.clusters, 0);
    offer(fit, groups.large, 1);
    offer(fit, up_to(components), 2);
    if (criterion < least) least = criterion, leader = components;
  }
  std::vector<Finding> found;
  for (auto& [count, ranked] : best) found.push_back(std::move(ranked.second));
  return found;
}

Finding follow_labels(const Pilot& pilot, const Subsample& sample, Index labels) {
  UnitMixture start = pilot.single.mixture;
  start.parameters = Matrix(start.parameters.replicate(1, labels));
  Panel held = panel_of(sample.table, sample.scaling, sample.runtime, start.design, labels);
  held.take_off(start.design.effects);
  const UnitBlocks blocks = blocks_of(held);
  const Growth growth(pilot, sample.runtime);
  start = ascend(scorer_of(blocks), start, kSingleSteps, 1e-3).mixture;
  const UnitFit fit = growth.refined(ascend(scorer_of(pilot.blocks), start, kSingleSteps, 1e-3));
  return {fit, up_to(labels), {labels, fit.bic(growth.units()), labels}};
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
  pilot.single = ascend(scorer_of(pilot.blocks), single, kSingleSteps, 1e-3);
  return pilot;
}

}  // namespace cldrf::panel
