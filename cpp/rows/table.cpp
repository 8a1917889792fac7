#include "rows/table.hpp"

#include <map>
#include <numeric>
#include <ranges>

namespace cldrf {

Table gather(const Table& table, const Indices& rows) {
  Table part{.rows = count_of(rows)};
  std::map<const void*, void*> copies;
  const auto copy = [&]<class T>(const T* values) -> T* {
    if (!values) return nullptr;
    if (!copies.contains(values)) {
      T* gathered = part.allocate<T>();
      for (Index i = 0; i < part.rows; ++i) gathered[i] = values[rows[i]];
      copies[values] = gathered;
    }
    return static_cast<T*>(copies[values]);
  };
  part.outcome = {copy(table.outcome.values)};
  part.dose = {copy(table.dose.values)};
  for (const Variable& covariate : table.covariates)
    part.covariates.push_back({copy(covariate.values), covariate.level});
  for (const double* membership : table.memberships) part.memberships.push_back(copy(membership));
  part.weights = copy(table.weights);
  part.labels = copy(table.labels);
  part.units = copy(table.units);
  for (const std::int32_t* id : table.ids) part.ids.push_back(copy(id));
  part.state = copy(table.state);
  return part;
}

std::vector<const std::int32_t*> nesting_of(const Table& table) {
  std::vector<const std::int32_t*> keys;
  for (const std::int32_t* key : {table.units, table.id(kPanelUnit), table.id(kNestedEffect)}) {
    if (key) include(key, keys);
  }
  return keys;
}

Indices order_by_unit(const Table& table) {
  const auto keys = nesting_of(table);
  const auto is_sorted = [&](const std::int32_t* key) { return std::is_sorted(key, key + table.rows); };
  if (std::ranges::all_of(keys, is_sorted)) return {};
  Indices order = up_to(table.rows), sorted(table.rows);
  for (const std::int32_t* key : keys | std::views::reverse) {
    Indices next(*std::max_element(key, key + table.rows) + 2);
    for (Index row = 0; row < table.rows; ++row) ++next[key[row] + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (const Index row : order) sorted[next[key[row]]++] = row;
    order.swap(sorted);
  }
  return order;
}

std::vector<Indices> rows_by_unit(const Table& table) {
  std::vector<Indices> units;
  for (Index row = 0; row < table.rows; ++row) {
    const Index unit = table.units[row];
    if (unit >= count_of(units)) units.resize(unit + 1);
    units[unit].push_back(row);
  }
  std::erase_if(units, [](const Indices& rows) { return rows.empty(); });
  return units;
}

}  // namespace cldrf
