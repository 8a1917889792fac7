#include "bindings/bind.hpp"

#include "bindings/call.hpp"
#include "bindings/records.hpp"
#include "independence/curve/curve.hpp"
#include "independence/weights.hpp"

namespace cldrf::independence {
namespace {

namespace py = pybind11;
using Column = Eigen::Ref<const Array>;
using Columns = Eigen::Ref<const Matrix>;

void bind_weights(py::module_& module) {
  module.def(
      "independence_weights",
      [](Column dose, Columns covariates, const std::optional<Array>& base, double penalty, std::uint64_t seed,
         Index exact_up_to, int threads, const py::object& progress) {
        return bindings::call(threads, progress, [&](Runtime& runtime) {
          return find_weights({dose, covariates, base.value_or(Array())}, {penalty, seed, exact_up_to}, runtime);
        });
      },
      py::arg("dose"), py::arg("covariates"), py::kw_only(), py::arg("base") = py::none(), py::arg("penalty") = 0.0,
      py::arg("seed") = 0, py::arg("exact_up_to") = WeightOptions().exact_up_to, py::arg("threads") = 1,
      py::arg("progress") = py::none());
}

void bind_curve(py::module_& module) {
  module.def(
      "local_curve",
      [](Column outcome, Column dose, Columns covariates, Column weights, const Array& doses, Columns influence,
         Columns gradient, const std::optional<Array>& base, const std::optional<Eigen::ArrayXi>& units, int degree,
         std::optional<double> fraction, bool with_covariance, int threads, const py::object& progress) {
        return bindings::call(threads, progress, [&](Runtime& runtime) {
          return local_curve({dose, covariates, base.value_or(Array())}, outcome, weights, doses,
                             {units.value_or(Eigen::ArrayXi()), influence, gradient},
                             {degree, fraction, with_covariance}, runtime);
        });
      },
      py::arg("outcome"), py::arg("dose"), py::arg("covariates"), py::arg("weights"), py::arg("doses"),
      py::arg("influence") = Matrix(), py::arg("gradient") = Matrix(), py::kw_only(), py::arg("base") = py::none(),
      py::arg("units") = py::none(), py::arg("degree") = CurveOptions().degree, py::arg("fraction") = py::none(),
      py::arg("with_covariance") = true, py::arg("threads") = 1, py::arg("progress") = py::none());
}

}  // namespace
}  // namespace cldrf::independence

void cldrf::bindings::bind_independence(pybind11::module_& module) {
  independence::bind_weights(module);
  independence::bind_curve(module);
}
