#include "analysis/place.hpp"
#include "bindings/bind.hpp"
#include "bindings/call.hpp"
#include "bindings/records.hpp"
#include "bindings/source.hpp"
#include "bindings/table.hpp"
#include "diagnostics/balance.hpp"
#include "diagnostics/penalised.hpp"
#include "diagnostics/predict.hpp"

namespace cldrf::bindings {
namespace {

template <class T>
using Output = std::optional<py::array_t<T, py::array::c_style>>;

template <class T>
T* filled(Output<T>& array, Index size) {
  if (array && array->size() != size) throw py::value_error("an output of the wrong size");
  return array ? array->mutable_data() : nullptr;
}

}  // namespace

void bind_diagnostics(py::module_& module) {
  using namespace py::literals;

  module.def(
      "place_rows",
      [](const Summary& summary, const py::object& arrays, int threads, Output<std::int64_t> labels,
         Output<double> memberships, Output<double> gps) {
        const Table table = view_of(arrays);
        const RowResults results{filled(labels, table.rows),
                                 filled(memberships, table.rows * count_of(summary.clusters)), filled(gps, table.rows)};
        call(threads, py::none(), [&](Runtime& runtime) { place_rows(summary, table, runtime, results); });
      },
      "summary"_a, "arrays"_a, "threads"_a, "labels"_a.noconvert() = py::none(),
      "memberships"_a.noconvert() = py::none(), "gps"_a.noconvert() = py::none());

  module.def("balance_sums", [](const Summary& summary, const py::object& rows, int threads,
                                std::optional<std::uint64_t> subsample_seed) {
    const Table like = columns_like(rows);
    return call(threads, py::none(), [&](Runtime& runtime) {
      const auto source = source_of(rows, runtime);
      return balance_sums(all_or_drawn(*source, summary.scaling, subsample_seed, runtime), summary, like);
    });
  });
  module.attr("SUBSAMPLE_ROWS") = kSubsampleRows;

  module.def("penalised_regression", [](const py::object& arrays, const Options& options, const Vector& doses) {
    const Table table = view_of(arrays);
    return call(1, py::none(), [&](Runtime& runtime) { return penalised_regression(table, options, doses, runtime); });
  });

  module.def("dose_grams", [](const Assignment& assignment, const py::object& arrays, int threads) {
    const Table table = view_of(arrays);
    return call(threads, py::none(), [&](Runtime& runtime) {
      LocalSource source(table, runtime);
      return dose_grams(source,
                        assignment.hard() && table.labels ? by_labels(assignment.clusters(), kLabel) : assignment);
    });
  });

  module.def(
      "prior_memberships",
      [](const Summary& summary, const py::object& arrays, int threads, Output<double> to) {
        const Table table = view_of(arrays);
        double* memberships = filled(to, table.rows * count_of(summary.clusters));
        call(threads, py::none(), [&](Runtime& runtime) { prior_memberships(summary, table, runtime, memberships); });
      },
      "summary"_a, "arrays"_a, "threads"_a, "to"_a.noconvert().none(false));

  module.def(
      "expected_outcomes",
      [](const Summary& summary, const py::object& arrays, int threads, Output<double> to) {
        const Table table = view_of(arrays);
        double* outcomes = filled(to, table.rows);
        if (table.memberships.size() != summary.clusters.size()) throw py::value_error("a membership for each cluster");
        call(threads, py::none(), [&](Runtime& runtime) { expected_outcomes(summary, table, runtime, outcomes); });
      },
      "summary"_a, "arrays"_a, "threads"_a, "to"_a.noconvert().none(false));
}

}  // namespace cldrf::bindings
