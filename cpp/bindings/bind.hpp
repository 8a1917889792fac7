#pragma once

#include <pybind11/pybind11.h>

namespace cldrf::bindings {

void bind_analysis(pybind11::module_& module);
void bind_binary(pybind11::module_& module);
void bind_diagnostics(pybind11::module_& module);
void bind_effects(pybind11::module_& module);
void bind_independence(pybind11::module_& module);
void bind_passes(pybind11::module_& module);

}  // namespace cldrf::bindings
