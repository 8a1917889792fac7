// Average slopes: each row's slope at its own dose, regressed on some functions of its covariates.
#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

struct SlopeQuestion {
  Terms by;              // the first is one, which alone gives the average
  bool tapered = false;  // as the outcome model was
  // Instead of the slope at its own dose, each row's between these two, on the link's scale.
  std::optional<std::array<double, 2>> between;
  // Each cluster's coefficients, or nearly. With them, the pass also sums the error that comes of sampling the rows.
  std::vector<Vector> centres;
  CLDRF_FIELDS(by, tapered, between, centres)
};

struct SlopePass final : Pass {
  Assignment assignment;
  std::vector<Cluster> clusters;
  SlopeQuestion question;
  Sampling sampling;
  CLDRF_FIELDS(assignment, clusters, question, sampling)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return sampling.with_units; }
};

// One cluster's sums, weighted by membership. The regression's coefficients are gram⁻¹ × gradient × those of the
// outcome model under the identity link, and gram⁻¹ × totals under any.
struct SlopeSums {
  Matrix gram;
  Vector totals;
  Matrix gradient;    // of the totals, in the outcome model's coefficients
  Matrix meat;        // their variance among samples of rows, were those coefficients known
  Matrix second_way;  // what second units add to it
  CLDRF_FIELDS(gram, totals, gradient, meat, second_way)
};

// `like` is any table with the same columns as the rows.
std::vector<SlopeSums> slope_sums(const Rows& rows, const Summary& summary, const SlopeQuestion& question,
                                  const Table& like);

// The taper of a smooth curve, or else none.
Taper taper_of(const Cluster& cluster, bool tapered);

}  // namespace cldrf
