// The default: one penalised regression of the outcome on the dose and the covariates.
#include "curves/outcome.hpp"
#include "estimators/fittable.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

std::vector<Estimate> regression_curves(const Study& study, const Options& options, const Clusters& clusters) {
  const Specification specification{options.powers, options.adjustment, options.link, options.modifiers};
  require_fittable(clusters, specification);
  std::vector<Estimate> estimates =
      fit_outcomes(study.rows, study.sample, clusters.assignment, clusters.moments,
                   dose_models_of(study, clusters, options.family, false), specification, study.pilot);
  for (Index c = 0; c < count_of(estimates); ++c) require_dose_within_effects(estimates[c], clusters.names[c]);
  return estimates;
}

const Registered<CurveEstimator> kRegression("regression", regression_curves);

}  // namespace
}  // namespace cldrf
