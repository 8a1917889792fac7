#include "bindings/bind.hpp"
#include "bindings/call.hpp"
#include "bindings/records.hpp"
#include "bindings/source.hpp"
#include "curves/slope_ends.hpp"
#include "diagnostics/slopes.hpp"
#include "diagnostics/strengths.hpp"
#include "terms/distribution.hpp"

namespace cldrf::bindings {
namespace {

constexpr Index kPercentileRows = 4000;

}  // namespace

void bind_effects(py::module_& module) {
  module.def("slope_ends", [](const Curve& curve, const Vector& doses) {
    const SlopeEnds ends(curve);
    Vector low(doses.size()), high(doses.size());
    for (Index i = 0; i < doses.size(); ++i) std::tie(low[i], high[i]) = ends(doses[i]);
    return std::pair(low, high);
  });

  module.def("factor_values", [](const Factor& factor, Array values) {
    Strip some = Strip::Zero(), found;
    for (double& value : values) some[0] = value, factor.evaluate(some, found, 1), value = found[0];
    return values;
  });

  module.def("covariate_percentiles", [](const py::object& rows, const Scaling& scaling, std::uint64_t seed) {
    return call(1, py::none(), [&](Runtime& runtime) {
      const Subsample all{draw_subsample(*source_of(rows, runtime), seed), scaling, runtime};
      const Subsample sample = spaced_rows(all, kPercentileRows);
      Matrix percentiles(count_of(scaling.covariates), 99);
      for (Index j = 0; j < percentiles.rows(); ++j) {
        const Distribution values(sample.column(kCovariates + j));
        for (Index i = 0; i < 99; ++i) percentiles(j, i) = values.quantile((i + 1) / 100.0);
      }
      return percentiles;
    });
  });

  module.def("slope_sums", [](const Summary& summary, const SlopeQuestion& question, const py::object& rows,
                              int threads, std::optional<std::uint64_t> subsample_seed) {
    const Table like = columns_like(rows);
    return call(threads, py::none(), [&](Runtime& runtime) {
      const auto source = source_of(rows, runtime);
      return slope_sums(all_or_drawn(*source, summary.scaling, subsample_seed, runtime), summary, question, like);
    });
  });

  module.def("strength_sums",
             [](const Summary& summary, const StrengthQuestion& question, const py::object& rows, int threads) {
               const Table like = columns_like(rows);
               return call(threads, py::none(), [&](Runtime& runtime) {
                 return strength_sums({*source_of(rows, runtime), summary.scaling}, summary, question, like);
               });
             });
}

}  // namespace cldrf::bindings
