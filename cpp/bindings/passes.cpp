#include "bindings/passes.hpp"

#include <pybind11/numpy.h>

#include "bindings/bind.hpp"
#include "bindings/call.hpp"
#include "bindings/records.hpp"
#include "bindings/table.hpp"
#include "curves/averaging.hpp"
#include "curves/outcome.hpp"
#include "diagnostics/balance.hpp"
#include "diagnostics/slopes.hpp"
#include "diagnostics/strengths.hpp"
#include "influence/pass.hpp"
#include "membership/cluster_moments.hpp"
#include "membership/dosing.hpp"
#include "membership/unit_counts.hpp"
#include "mixture/moments.hpp"
#include "mixture/scores.hpp"
#include "panel/effects.hpp"
#include "panel/likelihood.hpp"
#include "paper/passes.hpp"
#include "rows/subsample.hpp"

namespace cldrf::bindings {
namespace {

// Calls visit<Pass>(name) for every kind of pass.
void for_each_pass(const auto& visit) {
  visit.template operator()<MomentPass>("moments");
  visit.template operator()<ScorePass>("scores");
  visit.template operator()<panel::UnitLikelihoodPass>("unit_likelihood");
  visit.template operator()<panel::UnitEffectPass>("unit_effects");
  visit.template operator()<UnitCountPass>("unit_counts");
  visit.template operator()<SeedPass>("seed");
  visit.template operator()<ReassignPass>("reassign");
  visit.template operator()<RegressPass>("regress");
  visit.template operator()<ClusterMomentPass>("cluster_moments");
  visit.template operator()<DosePass>("dose");
  visit.template operator()<OutcomePass>("outcome");
  visit.template operator()<AveragePass>("average");
  visit.template operator()<StratumPass>("strata");
  visit.template operator()<InfluencePass>("influence");
  visit.template operator()<WithinDosePass>("within_doses");
  visit.template operator()<BalancePass>("balance_sums");
  visit.template operator()<SlopePass>("slopes");
  visit.template operator()<StrengthPass>("strengths");
}

std::unique_ptr<Pass> pass_named(const std::string& wanted, const py::dict& fields) {
  std::unique_ptr<Pass> pass;
  for_each_pass([&]<class Kind>(const char* name) {
    if (wanted == name) pass = std::make_unique<Kind>(fields.cast<Kind>());
  });
  if (!pass) throw py::value_error("no pass is named " + wanted);
  return pass;
}

}  // namespace

py::tuple described(const Pass& pass) {
  py::tuple description;
  for_each_pass([&]<class Kind>(const char* name) {
    if (const auto* known = dynamic_cast<const Kind*>(&pass)) description = py::make_tuple(name, *known);
  });
  if (description.empty()) throw std::logic_error("a pass that for_each_pass does not list");
  return description;
}

void bind_passes(py::module_& module) {
  module.def("add_sums", [](Sums total, Sums part) {
    add(total, std::move(part));
    return total;
  });

  module.def("order_by_unit", [](const py::object& arrays) {
    const Indices order = order_by_unit(view_of(arrays));
    return py::array_t<Index>(count_of(order), order.data());
  });

  module.def("subsample_positions", subsample_positions);

  module.def("sum_pass", [](const std::string& name, const py::dict& fields, const py::object& arrays,
                            const Scaling& scaling, int threads) {
    const auto pass = pass_named(name, fields);
    const Table table = view_of(arrays);
    return call(threads, py::none(), [&](Runtime& runtime) { return LocalSource(table, runtime).sum(*pass, scaling); });
  });
}

}  // namespace cldrf::bindings
