// Algorithm 1 of Cerqua, Di Stefano and Mattera (2024).
#include "paper/search.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

// Among many rows a few change cluster for ever.
constexpr double kPaperToleranceAtScale = 1e-6;

Clustering paper_clusters(const Study& study, const Options& options) {
  Clustering clustering;
  if (options.allowed == Indices{1}) return clustering;
  const Terms terms = named_terms(options.powers.value(), study.rows.scaling.dose);
  Limits limits = options.limits;
  if (study.sampled() && !limits.tol) limits.tol = kPaperToleranceAtScale;
  SeedPass start;
  start.clusters = options.start;
  start.whole_units = study.sample.table.id(kPanelUnit);
  if (options.start == 0) {
    const PaperChoice choice = search_paper(study.sample, terms, options.allowed, limits, options.seed, options.family);
    start.model = study.sampled() ? choice.best : choice.start;
    start.clusters = count_of(choice.best.doses);
    clustering.selection = choice.selection;
  }
  study.sample.runtime.announce("Fitting all rows");
  const PaperFit fit = run_paper(study.rows, start, terms, limits, options.family);
  if (!fit.feasible) {
    throw InputError("A cluster starts with too few rows: each needs " +
                     std::to_string(least_paper_rows(terms, study.rows.scaling)) +
                     ". Ask for fewer clusters or covariates.");
  }
  // The sample was copied before the rows had clusters.
  start.model = fit.model;
  study.sample.sum(start);
  if (study.pilot) study.pilot->sum(start);
  clustering.assignment = by_labels(start.clusters, kState);
  clustering.paper = fit.model;
  clustering.run = fit.run;
  return clustering;
}

const Registered<Clusterer> kPaperClusterer("paper", paper_clusters);

}  // namespace
}  // namespace cldrf
