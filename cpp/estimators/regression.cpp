// The default: a regression of the outcome on the dose and the covariates.
#include "estimators/fittable.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

std::vector<Estimate> regression_curves(const Study& study, const Options& options, const Clusters& clusters) {
  const Specification specification{options.powers};
  require_fittable(clusters, specification);
  return fit_outcomes(study.rows, study.sample, clusters.assignment, clusters.moments, options.family, specification,
                      vocabulary_of(study.sample));
}

const Registered<CurveEstimator> kRegression("regression", regression_curves);

}  // namespace
}  // namespace cldrf
