#include "bindings/records.hpp"

namespace cldrf::bindings {

namespace py = pybind11;

Declaration::Declaration(const std::string& type_name, const char* fields) {
  const py::tuple found = py::module_::import("cldrf.records.lookup").attr("declared")(type_name, fields);
  type = found[0];
  names = found[1];
}

py::object Declaration::made_of(py::dict members) const {
  if (type.is_none()) return members;
  // As unpickling does. A frozen dataclass's constructor would take several times as long.
  auto* const kind = reinterpret_cast<PyTypeObject*>(type.ptr());
  auto record = py::reinterpret_steal<py::object>(PyType_GenericNew(kind, nullptr, nullptr));
  if (!record || PyObject_GenericSetDict(record.ptr(), members.ptr(), nullptr) != 0) throw py::error_already_set();
  return record;
}

}  // namespace cldrf::bindings
