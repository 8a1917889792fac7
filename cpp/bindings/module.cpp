#include <cstdlib>

#include "base/types.hpp"
#include "bindings/bind.hpp"

// glibc hands freed memory back to the system, to be faulted in again, until it has seen a large block freed.
static void keep_freed_memory() {
  void* volatile block = std::malloc(16 << 20);
  std::free(block);
}

PYBIND11_MODULE(CLDRF_MODULE, module) {
  namespace py = pybind11;
  using namespace cldrf;
  py::register_local_exception_translator([](std::exception_ptr raised) {
    try {
      if (raised) std::rethrow_exception(raised);
    } catch (const InputError& error) {
      py::set_error(py::module_::import("cldrf.errors").attr("InputError"), error.what());
    }
  });
  keep_freed_memory();
  module.doc() = "The numerics of cldrf, built for one vector level.";
  bindings::bind_analysis(module);
  bindings::bind_binary(module);
  bindings::bind_diagnostics(module);
  bindings::bind_effects(module);
  bindings::bind_independence(module);
  bindings::bind_passes(module);
}
