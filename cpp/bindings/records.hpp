// A struct that lists its fields crosses to Python as the dataclass of its name in cldrf.records, and an enum as one of
// the words of the Literal there. A struct that Python only hands on, such as a pass, has none and crosses as a dict.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace cldrf::bindings {

template <class T>
concept Record = requires { T::kFieldNames; };

// What Python declares for one C++ type.
struct Declaration {
  pybind11::object type;  // None if there is none
  pybind11::tuple names;  // a struct's fields, or an enum's words

  // Without `fields`, of an enum.
  Declaration(const std::string& type_name, const char* fields);

  // The dataclass with these members, or else the dict itself.
  pybind11::object made_of(pybind11::dict members) const;
};

template <class T>
const Declaration& declaration_of() {
  // Never freed, as Python may end first. The GIL guards it: a static's own lock could deadlock with the import.
  static const Declaration* declaration = nullptr;
  if (!declaration) {
    const char* fields = nullptr;
    if constexpr (Record<T>) fields = T::kFieldNames;
    declaration = new Declaration(pybind11::type_id<T>(), fields);
  }
  return *declaration;
}

// Calls visit(name, member) for each field.
template <Record T>
void for_each_field(auto& record, const auto& visit) {
  auto name = declaration_of<T>().names.begin();
  std::apply([&](auto&... members) { (visit(*name++, members), ...); }, record.fields());
}

}  // namespace cldrf::bindings

namespace pybind11::detail {

template <cldrf::bindings::Record T>
struct type_caster<T> {
  PYBIND11_TYPE_CASTER(T, const_name("record"));

  // A dict may stand for any struct, and a key that it leaves out keeps its default.
  bool load(handle source, bool) {
    using namespace cldrf::bindings;
    const object& declared = declaration_of<T>().type;
    const bool is_dict = isinstance<dict>(source);
    if (!is_dict && (declared.is_none() || !isinstance(source, declared))) return false;
    for_each_field<T>(value, [&]<class Member>(handle name, Member& member) {
      if (is_dict && !source.contains(name)) return;
      const object given = is_dict ? object(source[name]) : object(source.attr(name));
      if constexpr (std::is_enum_v<Member>) {
        member = static_cast<Member>(int(int_(declaration_of<Member>().names.attr("index")(given))));
      } else {
        member = given.cast<Member>();
      }
    });
    return true;
  }

  static handle cast(const T& record, return_value_policy, handle) {
    using namespace cldrf::bindings;
    dict members;
    for_each_field<T>(record, [&]<class Member>(handle name, const Member& member) {
      if constexpr (std::is_enum_v<Member>) {
        members[name] = declaration_of<Member>().names[static_cast<size_t>(member)];
      } else {
        members[name] = pybind11::cast(member, return_value_policy::copy);
      }
    });
    return declaration_of<T>().made_of(std::move(members)).release();
  }
};

}  // namespace pybind11::detail
