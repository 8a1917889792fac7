// With unit=: a mixture of mixed models, in which each unit lies whole in one cluster.
#include "panel/effects.hpp"
#include "panel/merge.hpp"
#include "panel/search.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

// The least BIC among distinct clusters. The fewest that are allowed need not be distinct.
panel::Finding chosen_finding(std::vector<panel::Finding> found, const Indices& allowed,
                              std::vector<Tried>& selection) {
  std::erase_if(found, [&](const auto& one) { return !allowed.empty() && place_of(one.tried.clusters, allowed) < 0; });
  const panel::Finding* chosen = &found.at(0);
  for (const panel::Finding& one : found) {
    selection.push_back(one.tried);
    if (one.tried.distinct && (!chosen->tried.distinct || one.tried.criterion < chosen->tried.criterion)) chosen = &one;
  }
  return *chosen;
}

Clustering unit_clusters(const Study& study, const Options& options) {
  Indices allowed = options.start > 0 ? Indices{options.start} : options.allowed;
  if (allowed == Indices{1}) return {};
  panel::Pilot pilot = panel::pilot_of(study.sample);
  const Index units = count_of(pilot.panel.units), most = std::max<Index>(units / panel::kLeastUnits, 1);
  if (!allowed.empty() && std::ranges::min(allowed) > most) {
    throw InputError("Too few units for " + std::to_string(std::ranges::min(allowed)) + " clusters: each needs " +
                     std::to_string(panel::kLeastUnits) + ", and there are " + std::to_string(units) +
                     ". Ask for fewer clusters.");
  }
  if (most == 1) return {};
  std::erase_if(allowed, [&](Index clusters) { return clusters > most; });
  const panel::UnitBlocks whole = pilot.blocks;
  count_effectively(pilot);

  Clustering clustering;
  Runtime& runtime = study.sample.runtime;
  const panel::Finding chosen =
      chosen_finding(options.start > 0 ? std::vector{follow_labels(pilot, study.sample, options.start)}
                                       : search_units(pilot, allowed.empty() ? 1 : std::ranges::max(allowed), runtime),
                     allowed, clustering.selection);
  if (chosen.tried.clusters == 1) return clustering;

  runtime.announce("Fitting all rows");
  panel::UnitMixture start = chosen.fit.mixture;
  if (study.sampled() && !pilot.panel.crossed.empty()) start.design.effects = crossed_effects(study.rows, start.design);
  const panel::Scorer scorer = study.sampled() ? panel::scorer_of(study.rows) : scorer_of(whole);
  const double tolerance = options.limits.tol ? *options.limits.tol * study.rows.source.count()
                           : study.sampled()  ? 1e-2
                                              : 1e-7;
  panel::UnitFit fit{start, chosen.fit.run};
  if (fit.run.ending != Ending::kCollapsed) fit = ascend(scorer, start, options.limits.max_iter, tolerance);
  if (!has_enough_units(pilot, fit.mixture, chosen.cluster_of))
    fit = {start, {chosen.fit.run.iterations, Ending::kCollapsed, chosen.fit.run.objective}};
  clustering.run = fit.run;
  clustering.assignment = {
      .cluster_of = chosen.cluster_of, .information = information_of(scorer, fit.mixture), .units = fit.mixture};
  return clustering;
}

const Registered<Clusterer> kUnitsClusterer("units", unit_clusters);

}  // namespace
}  // namespace cldrf
