#include "binary/sums.hpp"

#include "rows/meat.hpp"

namespace cldrf::binary {
namespace {

struct Work final : Pass {
  Work(std::function<Sums(Blocks&)> work, bool with_units) : work(std::move(work)), with_units(with_units) {}
  Sums sum(Blocks& blocks) const override { return work(blocks); }
  bool by_unit() const override { return with_units; }

  std::function<Sums(Blocks&)> work;
  bool with_units;
};

}  // namespace

Sums sum_blocks(const Rows& rows, const Sums& zeros, const std::function<void(const Block&, Sums&)>& add_block) {
  const auto work = [&](Blocks& blocks) {
    Sums sums = zeros;
    for (const auto own = add_block; blocks.next();) own(blocks.block(), sums);
    return sums;
  };
  return rows.sum(Work(work, false));
}

Matrix by_row(const Table& table, const Scaling& scaling, Runtime& runtime, Index count, const RowValues& values) {
  Matrix all(table.rows, count);
  for_each_task(table, scaling, runtime, [&](Blocks& blocks) {
    for (Strips strips(count); blocks.next();) {
      values(blocks.block(), strips);
      for (Index j = 0; j < count; ++j) blocks.store(strips[j], all.col(j).data());
    }
  });
  return all;
}

Sandwich sandwich(const Rows& rows, Index count, bool with_units, const RowValues& influence) {
  const auto work = [&](Blocks& blocks) {
    Sums sums(2);
    std::vector<Strips> parts{Strips(count)};
    Meat meat(parts, sums.data(), with_units);
    while (blocks.next()) {
      const Block& block = blocks.block();
      influence(block, parts[0]);
      meat.add({0}, block[kUnit], ones(), block.rows);
    }
    sums[1].setConstant(1, 1, static_cast<double>(meat.finish({0})));
    return sums;
  };
  const Sums sums = rows.sum(Work(work, with_units));
  const auto units = static_cast<Index>(sums[1](0));
  return {symmetric(sums[0]) * few_units_factor(units), units};
}

}  // namespace cldrf::binary
