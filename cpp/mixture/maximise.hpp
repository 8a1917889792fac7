#pragma once

#include "mixture/moments.hpp"

namespace cldrf {

// The M-step: it sees only the sums that were taken at `mixture`.
void maximise(const Moments& moments, Mixture& mixture);

// The Fisher information of a row for the noise's log scale.
double scale_information(const Form& form);

}  // namespace cldrf
