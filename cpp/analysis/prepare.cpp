#include "analysis/prepare.hpp"

#include "algebra/least_squares.hpp"
#include "membership/cluster_moments.hpp"

namespace cldrf {
namespace {

// Sharper than the solver's own limit, so that what is kept here is not dropped unseen later.
constexpr double kRepeated = 1e-9;

Cholesky factor_of(Source& source, const Scaling& scaling) {
  return Cholesky(cluster_moments({source, scaling}, {}, {})[0].gram, kRepeated);
}

}  // namespace

Scaling prepare(Source& source, const Table& sample, Runtime& runtime) {
  Scaling scaling = scaling_of(sample);
  const Index dose = count_of(scaling.covariates) + 1;
  LocalSource few(sample, runtime);
  Cholesky factor = factor_of(few, scaling);
  if (factor.rank() <= dose && sample.rows < source.count()) factor = factor_of(source, scaling);
  if (sample.rows <= dose + 3) {
    throw InputError("Too few rows: " + std::to_string(dose - 1) + " covariate columns need at least " +
                     std::to_string(dose + 4) + " rows, and there are " + std::to_string(sample.rows) + ".");
  }
  if (!factor.keeps(dose)) {
    throw InputError(
        "The covariates determine the dose exactly, so its effect cannot be told from theirs. Leave out the covariate "
        "that repeats it.");
  }
  std::erase_if(scaling.covariates, [&](const Covariate& covariate) { return !factor.keeps(covariate.source + 1); });
  return scaling;
}

}  // namespace cldrf
