#include "panel/sums.hpp"

namespace cldrf::panel {
namespace {

constexpr double kLeastSquare = 1e-11;  // of a row's noise: an exact fit has no likelihood

Index field_count(Index columns) { return kMeans + columns + (columns + 1) * (columns + 2) / 2; }

}  // namespace

Matrix sums_of(const Panel& panel) {
  const Index columns = panel.means.rows();
  Matrix sums(field_count(columns), count_of(panel.units));
  for (Index u = 0; u < sums.cols(); ++u) {
    const Panel::Unit& unit = panel.units[u];
    sums(kUnitWeight, u) = unit.weight, sums(kRowCount, u) = unit.rows;
    sums(kFreedom, u) = unit.freedom, sums(kStart, u) = unit.label;
    double* out = std::copy_n(&panel.means(0, u), columns, &sums(kMeans, u));
    const auto own = panel.columns.middleRows(unit.begin, unit.rows);
    for (Index i = 0; i <= columns; ++i) {
      for (Index j = 0; j <= i; ++j) *out++ = own.col(i).dot(own.col(j));
    }
    out[-1] += kLeastSquare * unit.freedom;
  }
  return sums;
}

UnitBlock::UnitBlock(Index columns) : columns(columns), fields(zero_strips(field_count(columns))) {}

void UnitBlock::load(const Matrix& sums, const Index* units, Index count) {
  this->count = count;
  for (Index i = 0; i < count; ++i) {
    for (Index field = 0; field < sums.rows(); ++field) fields[field][i] = sums(field, units[i]);
  }
  fields[kUnitWeight].tail(kBlockRows - count).setZero();
}

const Strip& UnitBlock::product(Index i, Index j) const {
  if (i < j) std::swap(i, j);
  return fields[kMeans + columns + i * (i + 1) / 2 + j];
}

UnitBlocks blocks_of(const Panel& panel) {
  const Matrix sums = sums_of(panel);
  const Indices units = up_to(sums.cols());
  UnitBlocks blocks;
  for (Index first = 0; first < sums.cols(); first += kBlockRows)
    blocks.emplace_back(panel.means.rows()).load(sums, &units[first], std::min(kBlockRows, sums.cols() - first));
  return blocks;
}

Leftover::Leftover(const UnitBlock& block, const Vector& weights, const Vector& variation)
    : products(block.columns + 1),
      own(block.product(kLevel, kLevel), block.product(kLevel, kSlope), block.product(kSlope, kSlope), variation) {
  Columns row(products.size());
  for (Index i = 0; i <= block.columns; ++i) {
    for (Index j = 0; j <= block.columns; ++j) row[j] = &block.product(i, j);
    combine(row, weights.data(), products[i]);
  }
  line = own.of(products[kLevel], products[kSlope]);
  combine(columns_of(products), weights.data(), squares);
  squares = (squares - line.explained).abs();
  for (Index j = 0; j < block.columns; ++j)
    products[j] -= line.level * block.product(j, kLevel) + line.slope * block.product(j, kSlope);
}

Array for_each_unit(const UnitBlocks& blocks, const std::function<Strip(const UnitBlock&)>& value) {
  Array values((count_of(blocks) - 1) * kBlockRows + blocks.back().count);
  double* out = values.data();
  for (const UnitBlock& block : blocks) out = std::copy_n(value(block).data(), block.count, out);
  return values;
}

Array field_of(const UnitBlocks& blocks, Field field) {
  return for_each_unit(blocks, [&](const UnitBlock& block) { return block.fields[field]; });
}

Array squares_left(const UnitBlocks& blocks, const Vector& weights, const Vector& variation) {
  return for_each_unit(blocks, [&](const UnitBlock& block) { return Leftover(block, weights, variation).squares; });
}

}  // namespace cldrf::panel
