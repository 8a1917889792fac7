#include "base/sort.hpp"

#include "base/lists.hpp"

namespace cldrf {

Indices order_of(const std::vector<SortKey>& keys) {
  Indices order = up_to(count_of(keys));
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a].value < keys[b].value; });
  return order;
}

}  // namespace cldrf
