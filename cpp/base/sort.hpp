#pragma once

#include <utility>

#include "base/types.hpp"

namespace cldrf {

// A number, or two of which the second breaks ties.
struct SortKey {
  SortKey(double only) : value(only, 0) {}
  SortKey(std::pair<double, double> both) : value(both) {}

  std::pair<double, double> value;
};

// The positions of the keys, in rising order. Equal keys keep theirs.
Indices order_of(const std::vector<SortKey>& keys);
Indices order_of(const Array& values);

// A stable sort by rising key(item). Unlike the standard library's, it is compiled once for all types.
template <class T>
void sort_by(std::vector<T>& items, const auto& key) {
  std::vector<SortKey> keys;
  for (const T& item : items) keys.push_back(SortKey(key(item)));
  std::vector<T> unsorted = std::exchange(items, {});
  for (const Index i : order_of(keys)) items.push_back(std::move(unsorted[i]));
}

}  // namespace cldrf
