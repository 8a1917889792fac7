#pragma once

#include "algebra/strip.hpp"
#include "base/runtime.hpp"
#include "rows/scaling.hpp"

namespace cldrf {

// The place of each variable in a block. The covariates come last, then any known memberships, then any of Table::ids.
enum Slot : Index {
  kNoSlot = -1,
  kOutcome,
  kDose,
  kExpected,  // the dose model's linear predictor
  kGps,
  kWeight,
  kLabel,
  kState,
  kUnit,
  kShare,  // in a Batch, the membership or other share by which each row was chosen
  kCovariates
};

class Blocks;

// Standardised rows. Those past `rows` hold finite values and no weight.
struct Block {
  Index rows = 0;
  Index first = 0;  // position in the whole data set
  Index covariates = 0;
  Strips strips;
  bool weighted = true;  // if not, each weight is one or zero
  Index ids = 0;
  const Blocks* reader = nullptr;

  Strip& operator[](Index slot) { return strips[slot]; }
  const Strip& operator[](Index slot) const { return strips[slot]; }
  const Strip& known_membership(Index group) const { return strips[kCovariates + covariates + group]; }
  Index slot_of_id(Index which) const { return count_of(strips) - ids + which; }
};

// Reads a range of a table's rows, a block at a time.
class Blocks {
 public:
  // With `order`, the range is of that list of rows, and store() is not to be used.
  Blocks(const Table& table, const Scaling& scaling, Runtime& runtime, Index begin, Index end,
         const Index* order = nullptr);

  // Loads the next block. False at the end.
  bool next();

  // Goes back before the first block, for a pass that reads its rows twice.
  void rewind() { row_ = begin_, block_.rows = 0; }

  // Asks memory for one of several parts of the next block. A pass that does little for each row calls this between its
  // steps, so that the waits fall behind its work. Otherwise next() asks for all at once.
  void prefetch(Index part, Index parts);

  // For a pass that does not read kLabel.
  void skip_labels() { labels_ = nullptr; }
  // For one that reads only these covariates, by their places. The others are zero.
  void skip_covariates_but(Indices read) { covariates_ = std::move(read); }

  // Writes a value for each of the block's rows to its place in a column of the table's length.
  void store(const Strip& values, auto* column) const { std::copy_n(values.data(), block_.rows, column + row_); }

  Block& block() { return block_; }
  const Table& table() const { return table_; }
  const Scaling& scaling() const { return scaling_; }
  Index row() const { return row_; }  // of the block's first, in the table
  Index count() const { return end_ - begin_; }

  void store_state(const std::uint8_t* values) const;

 private:
  template <class T>
  const T* block_values(const T* values, T* scratch) const;
  template <class T>
  [[gnu::flatten]] void load(const T* values, Index slot, auto transform);
  void load(const Variable& variable, const Standardisation& standardisation, Index slot);

  const Table& table_;
  const Scaling& scaling_;
  Runtime& runtime_;
  Index begin_, row_, end_;
  const Index* order_;
  Block block_;
  const std::int32_t* labels_ = table_.labels;
  Indices covariates_ = up_to(count_of(scaling_.covariates));
  bool prefetching_ = false;
};

}  // namespace cldrf
