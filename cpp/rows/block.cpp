#include "rows/block.hpp"

#include <utility>

namespace cldrf {
namespace {

constexpr Index kRowsBetweenCheckpoints = 16 * kBlockRows;
constexpr Index kLine = 8;
constexpr Index kCachedRows = 8192;  // fewer than these stay near the processor between passes

template <class T>
using Line = Eigen::Array<T, kLine, 1>;

// Eigen converts bytes one at a time.
void widen(const std::uint8_t* bytes, Index rows, Strip& out) {
  std::uint8_t padded[kBlockRows] = {};
  std::copy_n(bytes, rows, padded);
  for (Index row = 0; row < kBlockRows; ++row) out[row] = padded[row];
}

}  // namespace

Blocks::Blocks(const Table& table, const Scaling& scaling, Runtime& runtime, Index begin, Index end, const Index* order)
    : table_(table), scaling_(scaling), runtime_(runtime), begin_(begin), row_(begin), end_(end), order_(order) {
  block_.covariates = count_of(scaling.covariates);
  block_.strips = zero_strips(kCovariates + block_.covariates + count_of(table.memberships) + count_of(table.ids));
  block_.ids = count_of(table.ids);
  block_.reader = this;
  block_.weighted = table.weights != nullptr;
}

// The block's part of a column: in place, or gathered into `scratch` if the rows have an order.
template <class T>
const T* Blocks::block_values(const T* values, T* scratch) const {
  if (!order_) return values + row_;
  for (Index i = 0; i < block_.rows; ++i) scratch[i] = values[order_[row_ + i]];
  return scratch;
}

template <class T>
void Blocks::load(const T* values, Index slot, auto transform) {
  if (!values) return;
  T scratch[kBlockRows];
  const T* const start = block_values(values, scratch);
  double* const out = block_[slot].data();
  const auto load_line = [=](const T* from, Index row) {
    Eigen::Map<Line<double>, Eigen::AlignedMax>(out + row) =
        transform(Eigen::Map<const Line<T>>(from).template cast<double>());
  };
  // A line at a time, asking meanwhile for the next block's, which then arrives while this one is worked on.
  const bool ahead = !order_ && !(prefetching_ && std::is_same_v<T, double>) && row_ + 2 * kBlockRows <= end_;
  const Index whole = block_.rows / kLine * kLine;
#pragma GCC unroll 4
  for (Index row = 0; row < whole; row += kLine) {
    if (ahead) __builtin_prefetch(start + kBlockRows + row, 0, 2);
    load_line(start + row, row);
  }
  if (whole == block_.rows) return;
  Line<T> last = Line<T>::Constant(*start);
  std::copy(start + whole, start + block_.rows, last.data());
  load_line(last.data(), whole);
}

void Blocks::load(const Variable& variable, const Standardisation& standardisation, Index slot) {
  if (!variable.level) {
    return load(variable.values, slot,
                [centre = standardisation.centre, factor = 1 / standardisation.scale](const auto& raw) {
                  return (raw - centre) * factor;
                });
  }
  const double yes = standardisation.standardise(1.0), no = standardisation.standardise(0.0);
  load(variable.values, slot, [=, level = *variable.level](const auto& codes) {
    return (codes == level).select(Line<double>::Constant(yes), no);
  });
}

void Blocks::prefetch(Index part, Index parts) {
  prefetching_ = true;
  if (order_ || row_ + 2 * kBlockRows > end_ || table_.rows < kCachedRows) return;
  const Index begin = kBlockRows / kLine * part / parts * kLine, end = kBlockRows / kLine * (part + 1) / parts * kLine;
  const double* last = nullptr;
  const auto ask = [&](const double* values) {
    if (!values || values == std::exchange(last, values)) return;
    for (Index row = begin; row < end; row += kLine) __builtin_prefetch(values + row_ + kBlockRows + row);
  };
  for (const double* values : {table_.outcome.values, table_.dose.values, table_.weights}) ask(values);
  for (const Index j : covariates_) ask(table_.covariates[scaling_.covariates[j].source].values);
}

void Blocks::store_state(const std::uint8_t* values) const {
  if (!order_) return void(std::copy_n(values, block_.rows, table_.state + row_));
  for (Index i = 0; i < block_.rows; ++i) table_.state[order_[row_ + i]] = values[i];
}

bool Blocks::next() {
  row_ += block_.rows;
  if (row_ >= end_) return false;
  if ((row_ + kBlockRows) % kRowsBetweenCheckpoints < kBlockRows) runtime_.checkpoint();
  block_.rows = std::min(kBlockRows, end_ - row_);
  block_.first = table_.first + row_;
  const auto unchanged = [](const auto& raw) { return raw; };
  load(table_.outcome, scaling_.outcome, kOutcome);
  load(table_.dose, scaling_.dose, kDose);
  for (const Index j : covariates_)
    load(table_.covariates[scaling_.covariates[j].source], scaling_.covariates[j].standardisation, kCovariates + j);
  Index slot = kCovariates + block_.covariates;
  for (const double* membership : table_.memberships) load(membership, slot++, unchanged);
  for (const std::int32_t* id : table_.ids) load(id, slot++, unchanged);
  load(labels_, kLabel, unchanged);
  if (std::uint8_t scratch[kBlockRows]; table_.state)
    widen(block_values(table_.state, scratch), block_.rows, block_[kState]);
  load(table_.units, kUnit, unchanged);
  if (row_ == begin_) block_[kWeight].setOnes();
  load(table_.weights, kWeight, [factor = scaling_.weight](const auto& raw) { return raw * factor; });
  block_[kWeight].tail(kBlockRows - block_.rows).setZero();
  return true;
}

}  // namespace cldrf
