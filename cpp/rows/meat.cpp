#include "rows/meat.hpp"

#include <utility>

namespace cldrf {

void Meat::add_products(const std::vector<Strips>& parts, const Indices& active, const Strip& weight, Index rows) {
  for (const Index a : active) {
    const Columns left = columns_of(parts[a]);
    for (const Index b : active) {
      if (b > a) continue;
      Matrix& sum = sums_[a * count_of(parts) + b];
      if (sum.size() == 0) sum.setZero(count_of(parts[a]), count_of(parts[b]));
      if (a == b) {
        add_gram(left, weight, rows, sum);
      } else {
        add_cross(left, columns_of(parts[b]), weight, rows, sum);
      }
    }
  }
}

void Meat::add(const Indices& active, const Strip& unit, const Strip& copies, Index rows) {
  if (!with_units_) return add_products(parts_, active, copies, rows);
  if (totals_.empty()) {
    for (const Strips& part : parts_) totals_.emplace_back(part.size(), Strip::Zero());
  }
  for (Index begin = 0, end = 0; begin < rows; begin = end) {
    while (end < rows && unit[end] == unit[begin]) ++end;
    if (unit[begin] != unit_) {
      unit_ = unit[begin];
      if (++open_ == kBlockRows) add_finished(active, std::exchange(open_, 0));
    }
    for (const Index a : active) {
      for (Index j = 0; j < count_of(parts_[a]); ++j)
        totals_[a][j][open_] += parts_[a][j].segment(begin, end - begin).sum();
    }
  }
}

void Meat::add_finished(const Indices& active, Index count) {
  add_products(totals_, active, ones(), count);
  units_ += count;
  for (Strips& part : totals_) {
    for (Strip& total : part) total.setZero();
  }
}

Index Meat::finish(const Indices& active) {
  if (open_ >= 0) add_finished(active, open_ + 1);
  return units_;
}

}  // namespace cldrf
