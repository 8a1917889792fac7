#pragma once

#include "pipeline/study.hpp"

namespace cldrf {

// One resample's fit, with each of the original clusters matched to the one that overlaps it most.
struct Draw {
  Index clusters = 0;  // none if the resample could not be fitted
  Vector overlap;      // Jaccard index of each original cluster and its match
  Matrix curves;       // doses × original clusters
  CLDRF_FIELDS(clusters, overlap, curves)
};

struct Resamples {
  std::vector<Draw> draws;
  Vector agreements;  // for each row, the draws that place it in its cluster's match
  CLDRF_FIELDS(draws, agreements)
};

// The whole procedure again, on rows drawn with replacement: whole units, if the table has them, and within any
// strata.
Resamples bootstrap(const Table& table, const Options& options, const Summary& summary, const Array& doses, Index draws,
                    std::uint64_t seed, Runtime& runtime);

}  // namespace cldrf
