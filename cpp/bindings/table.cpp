#include "bindings/table.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace cldrf::bindings {
namespace {

template <class T>
const T* data_of(const pybind11::handle& object, Index rows) {
  if (object.is_none()) return nullptr;
  using Exact = pybind11::array_t<T, pybind11::array::c_style>;
  if (!pybind11::isinstance<Exact>(object)) throw pybind11::type_error("an array of another type, or not contiguous");
  const auto array = pybind11::reinterpret_borrow<Exact>(object);
  if (array.ndim() != 1 || array.size() != rows) throw pybind11::value_error("arrays of unequal length");
  return array.data();
}

}  // namespace

Table view_of(const pybind11::handle& arrays) {
  const Index rows = arrays.attr("rows").cast<Index>();
  Table table{.rows = rows,
              .outcome = {data_of<double>(arrays.attr("outcome"), rows)},
              .dose = {data_of<double>(arrays.attr("dose"), rows)},
              .weights = data_of<double>(arrays.attr("weights"), rows),
              .labels = data_of<std::int32_t>(arrays.attr("labels"), rows),
              .units = data_of<std::int32_t>(arrays.attr("units"), rows),
              .state = const_cast<std::uint8_t*>(data_of<std::uint8_t>(arrays.attr("state"), rows)),
              .first = arrays.attr("first").cast<Index>()};
  for (const auto& column : arrays.attr("covariates")) {
    table.covariates.push_back(
        {data_of<double>(column.attr("values"), rows), column.attr("level").cast<std::optional<double>>()});
  }
  for (const auto& membership : arrays.attr("memberships"))
    table.memberships.push_back(data_of<double>(membership, rows));
  for (const auto& id : arrays.attr("ids").attr("columns")) table.ids.push_back(data_of<std::int32_t>(id, rows));
  return table;
}

}  // namespace cldrf::bindings
