// A module of its own, so that the vector level can be chosen before any vector code is loaded. It spares pybind11,
// which takes several seconds to compile.
#include <Python.h>

#include "levels.hpp"

namespace {

PyObject* levels(PyObject*, PyObject*) {
  const int level = cldrf::processor_level();
  if (level == 4) return Py_BuildValue("[sss]", "v4", "v3", "plain");
  return level == 3 ? Py_BuildValue("[ss]", "v3", "plain") : Py_BuildValue("[s]", "plain");
}

PyMethodDef functions[] = {{"levels", levels, METH_NOARGS, "The levels that this processor can run, best first."}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_cpu", nullptr, 0, functions};

}  // namespace

PyMODINIT_FUNC PyInit__cpu() { return PyModuleDef_Init(&definition); }
