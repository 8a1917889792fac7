#include "rows/source.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

namespace cldrf {
namespace {

constexpr Index kMostTasks = 128;

// Where a table is cut into tasks: by its size alone, so that no sum depends on the number of threads.
Indices task_bounds(Index rows) {
  // Both their number and their size grow with the rows. A power of two shares out evenly.
  const auto root = static_cast<std::size_t>(std::sqrt(rows / 1024));
  const Index tasks = std::min<Index>(std::bit_ceil(root), kMostTasks), blocks = rows / kBlockRows;
  Indices bounds(tasks + 1, rows);
  for (Index task = 0; task < tasks; ++task) bounds[task] = task * blocks / tasks * kBlockRows;
  return bounds;
}

// Adds the tasks' sums in their own order, whichever finishes first.
Sums sum_tasks(const Table& table, const Indices& bounds, const Index* order, const Pass& pass, const Scaling& scaling,
               Runtime& runtime) {
  const auto sum_task = [&](Index task) {
    Blocks blocks(table, scaling, runtime, bounds[task], bounds[task + 1], order);
    return pass.sum(blocks);
  };
  runtime.checkpoint();
  if (bounds.size() == 2) return sum_task(0);
  std::vector<std::optional<Sums>> finished(bounds.size() - 1);
  Sums total;
  Index added = 0;
  std::mutex mutex;
  runtime.parallel_for(count_of(finished), [&](Index task) {
    Sums sums = sum_task(task);
    const std::lock_guard lock(mutex);
    finished[task] = std::move(sums);
    while (added < count_of(finished) && finished[added]) add(total, std::move(*finished[added++]));
  });
  return total;
}

}  // namespace

void add(Sums& total, Sums part) {
  total.resize(part.size());
  for (Index i = 0; i < count_of(part); ++i) {
    if (total[i].size() == 0) {
      total[i] = std::move(part[i]);
    } else if (part[i].size() > 0) {
      if (part[i].cols() > total[i].cols()) total[i].swap(part[i]);  // sums by key end where their codes do
      total[i].leftCols(part[i].cols()) += part[i];
    }
  }
}

Rows rows_of(Table table, const Scaling& scaling, Runtime& runtime) {
  const auto source = std::make_shared<LocalSource>(std::move(table), runtime);
  return {*source, scaling, source};
}

void for_each_task(const Table& table, const Scaling& scaling, Runtime& runtime,
                   const std::function<void(Blocks&)>& work) {
  const Indices bounds = task_bounds(table.rows);
  runtime.parallel_for(count_of(bounds) - 1, [&](Index task) {
    Blocks blocks(table, scaling, runtime, bounds[task], bounds[task + 1]);
    work(blocks);
  });
}

const Indices& LocalSource::order() {
  std::call_once(ordered_, [&] { order_ = order_by_unit(table_); });
  return order_;
}

Table LocalSource::pick(const Indices& positions) {
  Indices rows = positions;
  if (in_units() && !order().empty()) {
    for (Index& row : rows) row = order_[row];
  }
  return gather(table_, rows);
}

Sums LocalSource::sum(const Pass& pass, const Scaling& scaling) {
  Indices bounds = task_bounds(table_.rows);
  const auto keys = nesting_of(table_);
  if (!pass.by_unit() || keys.empty()) return sum_tasks(table_, bounds, nullptr, pass, scaling, runtime_);
  const Indices& order = this->order();
  const auto unit_at = [&](Index place) { return keys[0][order.empty() ? place : order[place]]; };
  for (Index& bound : bounds) {
    while (bound > 0 && bound < table_.rows && unit_at(bound) == unit_at(bound - 1)) ++bound;
  }
  return sum_tasks(table_, bounds, order.empty() ? nullptr : order.data(), pass, scaling, runtime_);
}

}  // namespace cldrf
