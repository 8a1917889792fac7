// The default: a mixture of regressions.
#include "mixture/information.hpp"
#include "pipeline/stages.hpp"
#include "search/polish.hpp"
#include "search/reading.hpp"
#include "search/refine.hpp"
#include "search/starts.hpp"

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

// The form is chosen on the sample. The loop then runs over all rows, from their labels.
Clustering follow_start(const Study& study, const Recording& recording, const Subsample& free, const Options& options) {
  Clustering clustering;
  const Candidates candidates = candidates_of(free, vocabulary_of(study.sample));
  const Rows few = free.rows();
  const Limits brief{40, 1e-5};
  Fitted fit = run_em(few, plain_form({.recording = recording}, options.start, free.weight(), candidates), brief);
  if (!fit.collapsed()) fit = enriched(free, refine(few, fit, candidates, brief), candidates, 0, brief);
  fit = run_em(study.rows, fit.mixture.form, options.limits);
  clustering.selection = {
      {options.start, fit.bic() + 2 * fit.moments.weight() * std::log(free.scaling.outcome.scale), options.start}};
  clustering.run = fit.run;
  clustering.assignment = by_labels(options.start, kLabel);
  clustering.assignment.information = information_of_all(study, free, fit.mixture);
  clustering.assignment.mixture = fit.mixture;
  return clustering;
}

Clustering search_and_polish(const Study& study, const Recording& recording, const Indices& allowed,
                             const Options& options) {
  Clustering clustering;
  const Reading reading = best_reading(study.sample, recording, vocabulary_of(study.sample), allowed, options.seed);
  for (const Found& one : reading.findings.best) {
    if (allowed.empty() || place_of(one.tried.clusters, allowed) >= 0) clustering.selection.push_back(one.tried);
  }
  const Found& chosen = choose_mixture(reading.findings.best, allowed);
  clustering.run = chosen.fit.run;
  if (chosen.tried.clusters == 1) {
    clustering.run.ending = Ending::kConverged;  // one cluster's curve does not rest on the mixture
    return clustering;
  }
  Fitted fit = enriched(reading.free, chosen.fit, reading.candidates, study.rows.source.count(),
                        study.sampled() ? Limits{60} : options.limits);
  clustering.run = fit.run;
  Assignment& assignment = clustering.assignment;
  assignment.cluster_of = chosen.cluster_of;
  assignment.information = information_of_all(study, reading.free, fit.mixture);
  if (study.sampled()) {
    study.sample.runtime.announce("Fitting all rows");
    clustering.run =
        polish(study.rows, reading.free, assignment.cluster_of, assignment.information, options.limits, fit.mixture);
  }
  assignment.mixture = fit.mixture;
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
  Clustering clustering = options.start > 0 ? follow_start(study, recording, free, options)
                                            : search_and_polish(study, recording, allowed, options);
  Assignment& assignment = clustering.assignment;
  if (assignment.mixture)
    assignment.point_masses = fit_point_masses(study.sample, *assignment.mixture, assignment.cluster_of);
  return clustering;
}

const Registered<Clusterer> kMixtureClusterer("mixture", mixture_clusters);

}  // namespace
}  // namespace cldrf
