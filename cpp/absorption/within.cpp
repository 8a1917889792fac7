#include "absorption/within.hpp"

#include "algebra/lanes.hpp"
#include "rows/sampling.hpp"

namespace cldrf {
namespace {

constexpr Index kRowsInTile = 8;

inline void add_multiple(double factor, const double* from, double* to, Index count) {
  Index j = 0;
#pragma GCC unroll 4
  for (; j + kLanes <= count; j += kLanes) *loose_lanes(to + j) += factor * *loose_lanes(from + j);
  for (; j < count; ++j) to[j] += factor * from[j];
}

// Calls visit(j, i) for each square of a tile: from its column j and its row i.
[[gnu::flatten]] void for_each_square(Index columns, const auto& visit) {
  for (Index j = 0; j < columns; j += kLanes) abreast<kRowsInTile / kLanes>([&](int i) { visit(j, i * kLanes); });
}

// Calls visit(level) for each of a row's crossed effects.
void for_each_level(const Block& block, Index row, const auto& visit) {
  for (Index id = kCrossedEffects; id < block.ids; ++id) visit(static_cast<Index>(block[block.slot_of_id(id)][row]));
}

}  // namespace

Indices with_effect_slots(Indices slots, const Block& block) {
  for (Index id = kNestedEffect; id < block.ids; ++id) slots.push_back(block.slot_of_id(id));
  return slots;
}

Within::Within(const Absorption& absorption, Index columns)
    : absorption_(absorption),
      size_(columns),
      tile_(Matrix::Zero((columns + kLanes - 1) / kLanes * kLanes, kRowsInTile)),
      within_(zero_strips(absorption.solved() ? columns : 0)),
      columns_(columns_of(within_)) {}

[[gnu::flatten]] void Within::load(const Columns& columns, const Block& block, Index first, Index count) {
  if (columns.empty()) tile_.setZero();
  for_each_square(count_of(columns), [&](Index j, Index i) {
    Lanes square[kLanes];
    abreast<kLanes>([&](int k) { square[k] = lanes_of(*columns[std::min(j + k, size_ - 1)])[(first + i) / kLanes]; });
    transpose(square);
    abreast<kLanes>([&](int k) { *loose_lanes(&tile_(j, i + k)) = square[k]; });
  });
  for (Index i = 0; i < count; ++i) {
    for_each_level(block, first + i, [&](Index level) {
      if (level < absorption_.crossed.cols()) add_multiple(-1, &absorption_.crossed(0, level), &tile_(0, i), size_);
    });
  }
}

void Within::note(const Columns& columns, const Block& block, const Strip& weight) {
  const Strip& codes = block[block.slot_of_id(kNestedEffect)];
  const Index size = tile_.rows();
  for (Index row = 0; row < block.rows; ++row) {
    if (row % kRowsInTile == 0) load(columns, block, row, std::min(kRowsInTile, block.rows - row));
    if (levels_.empty() || levels_.back().code != codes[row])
      levels_.push_back({codes[row]}), totals_.resize(totals_.size() + size);
    levels_.back().weight += weight[row];
    levels_.back().squared_weight += square(weight[row]);
    add_multiple(weight[row], &tile_(0, row % kRowsInTile), &totals_.end()[-size], size);
  }
}

void Within::subtract_nested(const Block& block, Index first, Index count) {
  const Index size = tile_.rows();
  for (Index i = 0; absorption_.nested && i < count; ++i) {
    while (levels_[level_].code != block[block.slot_of_id(kNestedEffect)][first + i]) ++level_;
    const double inverse = nested_leverage_[first + i] = 1 / (levels_[level_].weight + 1e-200);
    add_multiple(-inverse, &totals_[level_ * size], &tile_(0, i), size);
  }
}

void Within::add_level_sums(const Columns& columns, const Block& block, const Strip& weight, Matrix* sums) {
  if (sums[kMoments].size() == 0) {
    sums[kMoments].setZero(size_, 3), sums[kNestedFreedom].setZero(1, 1);
    for (const Level& level : levels_) sums[kNestedFreedom](0) += level.squared_weight / (level.weight + 1e-200);
  }
  for (Index j = 0; j < count_of(columns); ++j) {
    const Lanes *x = lanes_of(*columns[j]), *w = lanes_of(weight);
    sums[kMoments](j, 0) += sum_of_lanes(block.rows, [=](Index i) { return w[i] * x[i]; });
    sums[kMoments](j, 1) += sum_of_lanes(block.rows, [=](Index i) { return w[i] * x[i] * x[i]; });
  }
  double last = -1;
  for (Index id = kCrossedEffects; id < block.ids; ++id)
    last = std::max(last, block[block.slot_of_id(id)].head(block.rows).maxCoeff());
  if (last >= 0) column_for(last, size_, sums[kByLevel]), column_for(last, 2, sums[kLevelWeights]);
  for (Index row = 0; row < block.rows; ++row) {
    if (const Index count = std::min(kRowsInTile, block.rows - row); row % kRowsInTile == 0)
      load(columns, block, row, count), subtract_nested(block, row, count);
    const double* const left = &tile_(0, row % kRowsInTile);
    if (!columns.empty()) sums[kMoments].col(2) += weight[row] * tile_.col(row % kRowsInTile).head(size_).cwiseAbs2();
    for_each_level(block, row, [&](Index level) {
      add_multiple(weight[row], left, &sums[kByLevel](0, level), size_);
      sums[kLevelWeights](0, level) += weight[row], sums[kLevelWeights](1, level) += square(weight[row]);
    });
  }
}

[[gnu::flatten]] const Columns& Within::subtract(const Columns& columns, const Block& block) {
  for (Index first = 0; first < block.rows; first += kRowsInTile) {
    const Index count = std::min(kRowsInTile, block.rows - first);
    load(columns, block, first, count), subtract_nested(block, first, count);
    for_each_square(size_, [&](Index j, Index i) {
      Lanes square[kLanes];
      abreast<kLanes>([&](int k) { square[k] = *loose_lanes(&tile_(j, i + k)); });
      transpose(square);
      abreast<kLanes>([&](int k) {
        if (j + k >= size_) return;
        lanes_of(within_[j + k])[(first + i) / kLanes] =
            absorption_.varies[j + k] * square[k] + absorption_.means[j + k];
      });
    });
  }
  return columns_;
}

Strip Within::leverage(const Block& block, double weight) const {
  const Vector& weights = absorption_.level_weights;
  Strip leverage = Strip::Zero();
  if (absorption_.nested) leverage = nested_leverage_ - 1 / weight;
  for (Index row = 0; row < block.rows; ++row) {
    for_each_level(block, row, [&](Index level) {
      if (level < weights.size()) leverage[row] += 1 / (weights[level] + 1e-200) - 1 / weight;
    });
  }
  return leverage;
}

}  // namespace cldrf
