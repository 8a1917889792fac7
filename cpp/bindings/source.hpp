#pragma once

#include <pybind11/pybind11.h>

#include "rows/source.hpp"

namespace cldrf::bindings {

// The source of a cldrf.core.Arrays, or of a cldrf.core.Source, whose rows are elsewhere. Either must outlive it.
// It takes the GIL when it needs it.
std::unique_ptr<Source> source_of(pybind11::handle rows, Runtime& runtime);

// A view with the same columns as those rows. It has none of them if they are elsewhere.
Table columns_like(pybind11::handle rows);

}  // namespace cldrf::bindings
