#pragma once

#include "search/screen.hpp"

namespace cldrf {

// A form with nothing chosen yet: quadratic in the dose, and with each component's own covariate effects and a full
// gate where the rows allow. The recording and the outcome's scale are those of `like`.
Form plain_form(const Form& like, Index components, double rows, const Candidates& candidates);

// Mixtures worth refining, from short runs on slices of the outcome and on splits of `smaller`'s components. The runs
// are of straight lines, which cannot mistake a crossing for two bends, and of a form that keeps what `smaller` has
// learnt.
std::vector<Fitted> grown(const Subsample& sample, Index components, const Mixture& smaller,
                          const Candidates& candidates);

// The best of the mixtures that lack one of this one's components.
Fitted shrunk(const Subsample& sample, const Mixture& larger);

// Two curves that touch may be two that cross. The mixture with their rows swapped beyond that dose, if there are any.
std::optional<Fitted> recrossed(const Subsample& sample, const Mixture& mixture);

}  // namespace cldrf
