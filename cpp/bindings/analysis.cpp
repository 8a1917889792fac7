#include "analysis/analyse.hpp"
#include "analysis/bootstrap.hpp"
#include "analysis/cluster_test.hpp"
#include "analysis/membership_error.hpp"
#include "bindings/bind.hpp"
#include "bindings/call.hpp"
#include "bindings/records.hpp"
#include "bindings/source.hpp"
#include "bindings/table.hpp"
#include "curves/interpolation.hpp"

namespace cldrf::bindings {

void bind_analysis(py::module_& module) {
  using namespace py::literals;

  module.def("analyse", [](const py::object& rows, const Options& options, int threads, const py::object& progress) {
    return call(threads, progress,
                [&](Runtime& runtime) { return analyse(*source_of(rows, runtime), options, runtime); });
  });

  module.def(
      "bootstrap", [](const py::object& arrays, const Options& options, const Summary& summary, const Vector& doses,
                      Index draws, std::uint64_t seed, int threads, const py::object& progress) {
        const Table table = view_of(arrays);
        return call(threads, progress,
                    [&](Runtime& runtime) { return bootstrap(table, options, summary, doses, draws, seed, runtime); });
      });

  module.def("test_clusters", [](const py::object& rows, const Scaling& scaling, Index draws, std::uint64_t seed,
                                 int threads, const py::object& progress) {
    return call(threads, progress, [&](Runtime& runtime) {
      return test_clusters(*source_of(rows, runtime), scaling, draws, seed, runtime);
    });
  });

  module.def("membership_error", [](const Summary& summary, Index cluster, const py::object& arrays) {
    const Table table = view_of(arrays);
    auto [influence, gradient] =
        call(1, py::none(), [&](Runtime& runtime) { return membership_error(summary, table, cluster, runtime); });
    return std::pair(std::move(influence), std::move(gradient));
  });

  module.def("curve_gradient", [](const Curve& curve, const Vector& doses) { return curve.gradient(doses); });

  module.def("interpolation", interpolation);

  module.attr("SLOTS") = py::dict("none"_a = +kNoSlot, "dose"_a = +kDose, "expected"_a = +kExpected, "gps"_a = +kGps,
                                  "label"_a = +kLabel, "state"_a = +kState, "covariates"_a = +kCovariates);
}

}  // namespace cldrf::bindings
