#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/lists.hpp"
#include "base/memo.hpp"

namespace cldrf {

// Numbers, or with a level the indicator of it: all of a category's indicators read one array of codes.
struct Variable {
  const double* values = nullptr;
  std::optional<double> level;

  double operator[](Index row) const { return level ? values[row] == *level : values[row]; }
};

// The places in Table::ids. A nested effect's level lies within a panel unit, and that within a unit.
enum Id : Index {
  kSecondUnit,  // rows are correlated within these too
  kStratum,
  kPanelUnit,      // its rows are in one cluster
  kNestedEffect,   // the fixed effect whose rows come together in a pass by unit
  kCrossedEffects  // the other fixed effects, whose levels are numbered on from one to the next
};

// A view of complete rows, in the user's units. An array that is absent is null.
struct Table {
  Index rows = 0;
  Variable outcome, dose;
  std::vector<Variable> covariates;
  const double* weights = nullptr;
  const std::int32_t* labels = nullptr;    // known groups, or a start
  std::vector<const double*> memberships;  // known soft groups
  const std::int32_t* units = nullptr;     // rows of one unit are correlated
  std::uint8_t* state = nullptr;           // each row's current cluster in the paper's method
  Index first = 0;                         // the first row's position in the whole data set
  std::vector<const std::int32_t*> ids;    // empty if there is none
  std::vector<std::shared_ptr<void>> owned;
  Memo memo;  // of the panel units' sums

  const std::int32_t* id(Index which) const { return which < count_of(ids) ? ids[which] : nullptr; }
  bool has_fixed_effects() const { return id(kNestedEffect) || id(kCrossedEffects); }

  // An array of `rows` zeros that lives as long as this table and its copies.
  template <class T>
  T* allocate() {
    return static_cast<T*>(owned.emplace_back(std::shared_ptr<T[]>(new T[rows]())).get());
  }
};

// A copy of the listed rows.
Table gather(const Table& table, const Indices& rows);

// The units, the panel units and the nested effect, as far as there are any. Each lies within the one before.
std::vector<const std::int32_t*> nesting_of(const Table& table);

// The rows in rising order of those. Empty if they are in that order already.
Indices order_by_unit(const Table& table);

// The rows of each unit.
std::vector<Indices> rows_by_unit(const Table& table);

}  // namespace cldrf
