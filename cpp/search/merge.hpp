#pragma once

#include "mixture/em.hpp"

namespace cldrf {

struct Merged {
  Indices leaders;         // the largest component of each one's cluster
  bool straddled = false;  // a component's dose effect lies between two clusters', so it holds rows of both
};

// Components are not clusters: odd noise or an odd surface needs several. This merges those that neither a valley nor
// their dose effects keep apart.
Merged merge_components(const Subsample& sample, const Fitted& fit);

}  // namespace cldrf
