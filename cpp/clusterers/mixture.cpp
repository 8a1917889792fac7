// The default: a mixture of regressions.
#include "mixture/information.hpp"
#include "pipeline/stages.hpp"
#include "search/constants.hpp"
#include "search/growth.hpp"
#include "search/polish.hpp"
#include "search/reading.hpp"
#include "search/refine.hpp"
#include "search/starts.hpp"
#include "search/tails.hpp"

namespace cldrf {
namespace {

void require_free_rows(const Subsample& free, Index clusters) {
  if (clusters == 1 || free.count() >= clusters * least_component_rows(free.scaling)) return;
  throw InputError("Too few rows for " + std::to_string(clusters) + " clusters: each needs " +
                   std::to_string(least_component_rows(free.scaling)) + ", and " + std::to_string(free.count()) +
                   " rows can be told apart by their outcome. Ask for fewer clusters or covariates.");
}

Matrix information_of_all(const Study& study, const Subsample& free, const Mixture& mixture) {
  return information_of(free, mixture, free.weight() * study.rows.source.count() / study.sample.count());
}

// The form and the reading are chosen on the sample. The loop then runs over all rows, from their labels.
Clustering follow_start(const Study& study, const Recording& recording, const Options& options) {
  const Reading reading = best_reading(study.sample, recording, {options.start}, [&](const Reading& as) -> Findings {
    const Rows rows = as.free.rows();
    const Form plain = plain_form({.recording = as.recording}, options.start, as.free.weight(), as.candidates);
    Fitted fit = run_em(rows, plain, kSearchLimits);
    if (!fit.collapsed()) fit = refine(rows, fit, as.candidates, kSearchLimits);
    return {{fit, up_to(options.start), {options.start, criterion_of(as.free, fit), options.start}}};
  });
  Fitted fit = reading.findings.front().fit;
  if (!fit.collapsed()) fit = enriched(reading.free, fit, up_to(options.start), reading.candidates, 0, kSearchLimits);
  fit = run_em(study.rows, fit.mixture.form, options.limits);
  Clustering clustering{by_labels(options.start, kLabel)};
  clustering.selection = {reading.findings.front().tried};
  clustering.run = fit.run;
  clustering.assignment.information = information_of_all(study, reading.free, fit.mixture);
  clustering.assignment.mixture = fit.mixture;
  clustering.assignment.point_masses = fit_point_masses(study.sample, fit.mixture, up_to(options.start));
  return clustering;
}

// Carries a finding from the sample to all rows.
std::pair<Assignment, Run> assignment_of(const Found& judged, const Reading& reading, const Study& study,
                                         const Limits& limits) {
  const Found found = with_own_tails(reading.free, judged, kSearchLimits);
  Fitted fit = enriched(reading.free, found.fit, found.cluster_of, reading.candidates, study.rows.source.count(),
                        study.sampled() ? Limits{60} : limits);
  Assignment assignment{.cluster_of = found.cluster_of};
  assignment.information = information_of_all(study, reading.free, fit.mixture);
  if (study.sampled()) {
    study.sample.runtime.announce("Fitting all rows");
    if (const auto& pilot = study.pilot) {
      const double share = static_cast<double>(pilot->source.count()) / study.rows.source.count();
      polish(*pilot, reading.free, found.cluster_of, share * assignment.information, limits, fit.mixture);
    }
    fit.run = polish(study.rows, reading.free, found.cluster_of, assignment.information, limits, fit.mixture);
  }
  assignment.mixture = fit.mixture;
  assignment.point_masses = fit_point_masses(study.sample, fit.mixture, found.cluster_of);
  return {assignment, fit.run};
}

Clustering search_and_polish(const Study& study, const Recording& recording, const Indices& allowed,
                             const Options& options) {
  const Reading reading = best_reading(study.sample, recording, allowed);
  const Found& chosen = choose_mixture(reading.findings, allowed);
  Clustering clustering{.selection = selection_of(reading.findings, allowed), .run = chosen.fit.run};
  if (chosen.tried.clusters > 1) {
    std::tie(clustering.assignment, clustering.run) = assignment_of(chosen, reading, study, options.limits);
  } else {
    clustering.run.ending = Ending::kConverged;  // one cluster's curve does not rest on the mixture
  }
  if (const Found* levels = levels_of(reading.findings, chosen))
    clustering.by_level = assignment_of(*levels, reading, study, options.limits).first;
  return clustering;
}

Clustering mixture_clusters(const Study& study, const Options& options) {
  if (study.sample.table.id(kPanelUnit)) return Registered<Clusterer>::all().at("units")(study, options);
  const Recording recording = study.recording ? *study.recording : recording_of(study.sample);
  const Subsample free = without_point_masses(study.sample, recording);
  Indices allowed = options.start > 0 ? Indices{options.start} : options.allowed;
  require_free_rows(free, allowed.empty() ? 1 : std::ranges::min(allowed));
  const Index most = std::max<Index>(free.count() / least_component_rows(free.scaling), 1);
  std::erase_if(allowed, [&](Index clusters) { return clusters > most; });
  if (most == 1 || allowed == Indices{1}) return {};
  return options.start > 0 ? follow_start(study, recording, options)
                           : search_and_polish(study, recording, allowed, options);
}

const Registered<Clusterer> kMixtureClusterer("mixture", mixture_clusters);

}  // namespace
}  // namespace cldrf
