#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

#include "base/runtime.hpp"

namespace cldrf::bindings {

namespace py = pybind11;

// Holds the GIL. Once Python is exiting there is none to take, so a daemon thread waits here for the process to end.
class Held {
  struct Running {
    Running() {
      while (Py_IsFinalizing()) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } running_;
  py::gil_scoped_acquire lock_;
};

// Runs work(runtime) without the GIL. It answers Ctrl-C, and tells `progress` (a callable, or None) its stage.
auto call(int threads, const py::object& progress, const auto& work) {
  Runtime runtime(threads, [&](const std::string& stage) {
    const Held held;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!progress.is_none()) progress(stage);
  });
  const py::gil_scoped_release released;
  return work(runtime);
}

}  // namespace cldrf::bindings
