#include "base/sort.hpp"

#include <bit>

#include "base/lists.hpp"

namespace cldrf {

Indices order_of(const std::vector<SortKey>& keys) {
  Indices order = up_to(count_of(keys));
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return keys[a].value < keys[b].value; });
  return order;
}

// By radix on the values rounded to single precision, as comparisons mostly mispredict. They only settle the ties.
Indices order_of(const Array& values) {
  struct Entry {
    std::uint32_t key, position;
  };
  constexpr int kDigits = 4;
  std::vector<Entry> entries(values.size()), moved(values.size());
  std::uint32_t starts[kDigits][257] = {};
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(values[i], -1e38, 1e38)) + 0.0f);
    entries[i] = {bits ^ (-(bits >> 31) | 1u << 31), i};
    for (int digit = 0; digit < kDigits; ++digit) ++starts[digit][(entries[i].key >> 8 * digit & 255) + 1];
  }
  for (int digit = 0; digit < kDigits; ++digit, entries.swap(moved)) {
    std::partial_sum(starts[digit], starts[digit] + 256, starts[digit]);
    for (const Entry& entry : entries) moved[starts[digit][entry.key >> 8 * digit & 255]++] = entry;
  }
  Indices order(entries.size());
  const auto lower = [&](Index a, Index b) { return values[a] < values[b]; };
  for (auto first = order.begin(), at = first; const Entry& entry : entries) {
    *at++ = entry.position;
    if (at != order.end() && (&entry)[1].key == entry.key) continue;
    if (!std::is_sorted(first, at, lower)) std::stable_sort(first, at, lower);
    first = at;
  }
  return order;
}

}  // namespace cldrf
