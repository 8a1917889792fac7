// A regression on fixed terms in the dose and the GPS, which alone stands for the covariates.
#include "curves/outcome.hpp"
#include "estimators/fittable.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

template <bool kCorrectedSpread>
std::vector<Estimate> gps_curves(const Study& study, const Options& options, const Clusters& clusters) {
  const Specification specification{options.powers, Adjustment::kThroughGps, options.link};
  require_fittable(clusters, specification);
  return fit_outcomes(study.rows, study.sample, clusters.assignment, clusters.moments,
                      dose_models_of(study, clusters, options.family, kCorrectedSpread), specification);
}

// The paper fits the dose's variance by maximum likelihood, and R's causaldrf corrects it for the coefficients.
const Registered<CurveEstimator> kGpsTerms("gps_terms", gps_curves<false>),
    kHiranoImbens("hirano_imbens", gps_curves<true>);

}  // namespace
}  // namespace cldrf
