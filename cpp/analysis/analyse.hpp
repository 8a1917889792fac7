#pragma once

#include "pipeline/study.hpp"

namespace cldrf {

// The whole procedure: clusters, each one's curve, the intervals, and the curves for the other reading of the effect.
Summary analyse(Source& source, const Options& options, Runtime& runtime);

// The clusters and their curves. `with_intervals` adds the covariance.
Summary estimate(const Study& study, const Options& options, bool with_intervals);

}  // namespace cldrf
