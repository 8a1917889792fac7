#pragma once

#include <mutex>

#include "rows/block.hpp"

namespace cldrf {

// What a pass returns. The sums of two sets of rows add to the sums of both. An empty matrix stands for zeros, and so
// do the columns that one lacks.
using Sums = std::vector<Matrix>;

void add(Sums& total, Sums part);

// One sweep over the rows. It is plain data, so it can be sent to the machine that holds them.
struct Pass {
  virtual ~Pass() = default;
  virtual Sums sum(Blocks& blocks) const = 0;

  // Whether each unit's rows must come together, in one call, and in the order of order_by_unit().
  virtual bool by_unit() const { return false; }
};

// Where the rows are. The estimators see only its sums and a subsample.
class Source {
 public:
  virtual ~Source() = default;
  virtual Index count() const = 0;
  virtual Sums sum(const Pass& pass, const Scaling& scaling) = 0;

  // Whether a subsample must keep the rows of a unit together. Positions are then in the order of order_by_unit().
  virtual bool in_units() const = 0;

  // The rows at these rising positions.
  virtual Table pick(const Indices& positions) = 0;

  // Whether a pass costs only its arithmetic, and no read of the data.
  virtual bool in_memory() const = 0;

  // Runs jobs that do not depend on each other. They may take turns, so that their passes share a read.
  virtual void side_by_side(const std::vector<std::function<void()>>& jobs) = 0;
};

// Rows in this process's memory.
class LocalSource final : public Source {
 public:
  LocalSource(Table table, Runtime& runtime) : table_(std::move(table)), runtime_(runtime) {}

  const Table& table() const { return table_; }
  Index count() const override { return table_.rows; }
  Sums sum(const Pass& pass, const Scaling& scaling) override;
  bool in_units() const override { return table_.id(kPanelUnit) || table_.id(kNestedEffect); }
  Table pick(const Indices& positions) override;
  bool in_memory() const override { return true; }
  void side_by_side(const std::vector<std::function<void()>>& jobs) override {
    for (const auto& job : jobs) job();
  }

 private:
  const Indices& order();

  Table table_;
  Runtime& runtime_;
  std::once_flag ordered_;
  Indices order_;  // by unit
};

// A source with its standardisation: what an estimator sums over.
struct Rows {
  Source& source;
  const Scaling& scaling;
  std::shared_ptr<Source> owned;  // the source, if nothing else keeps it alive

  Sums sum(const Pass& pass) const { return source.sum(pass, scaling); }
};

// The rows of a table in memory.
Rows rows_of(Table table, const Scaling& scaling, Runtime& runtime);

// For work that gives a result for each row.
void for_each_task(const Table& table, const Scaling& scaling, Runtime& runtime,
                   const std::function<void(Blocks&)>& work);

}  // namespace cldrf
