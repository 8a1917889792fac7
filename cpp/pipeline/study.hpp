#pragma once

#include "pipeline/summary.hpp"
#include "smoothing/surface.hpp"

namespace cldrf {

// What the user asked for.
struct Options {
  std::string clusterer, estimator;           // the names of registered stages
  Indices allowed;                            // numbers of clusters; any if none is listed
  std::vector<std::string> groups;            // names, if the rows' labels or memberships are known groups
  Index start = 0;                            // the number of labels, if they are a start
  std::optional<std::vector<Powers>> powers;  // fixes the outcome model's terms in the dose and the GPS
  Adjustment adjustment = Adjustment::kFlexible;
  Link link = Link::kIdentity;
  Limits limits;
  std::uint64_t seed = 0;
  Family family = Family::kNormal;
  std::optional<Summary> earlier;  // of the same rows: its scaling, assignment and selection are taken over
  std::vector<Factor> modifiers;   // as in Specification
  CLDRF_FIELDS(clusterer, estimator, allowed, groups, start, powers, adjustment, link, limits, seed, family, earlier,
               modifiers)
};

// The data of one analysis.
struct Study {
  Rows rows;
  Subsample sample;
  std::optional<Recording> recording;  // if the rows cannot show it themselves, as in a resample
  std::optional<Rows> pilot;           // more rows than the sample, and far fewer than all

  bool sampled() const { return sample.count() < rows.source.count(); }
};

}  // namespace cldrf
