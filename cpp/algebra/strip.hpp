#pragma once

#include <span>

#include "base/types.hpp"

namespace cldrf {

// Rows lie along the vector lanes, and a block's strips fit the first-level cache together.
inline constexpr Index kBlockRows = 256;

// A short column: one variable's values in the rows of a block.
using Strip = Eigen::Array<double, kBlockRows, 1>;
// Eigen's allocator aligns a plain allocation, which is much quicker than the system's aligned one.
using Strips = std::vector<Strip, Eigen::aligned_allocator<Strip>>;
using Columns = std::vector<const Strip*>;

// Some columns, as an argument: a vector, a part of one, or a list in braces.
struct ColumnSpan : std::span<const Strip* const> {
  using span::span;
  ColumnSpan(span columns) : span(columns) {}
  ColumnSpan(std::initializer_list<const Strip*> columns) : span(columns) {}
};

const Strip& ones();
Strips zero_strips(Index count);

Columns columns_of(const Strips& strips);

// The sum of coefficients[j] * columns[j].
void combine(const Columns& columns, const double* coefficients, Strip& out);

// Scales each row so that the strips add up to one.
void normalise(Strips& shares);

// Adds z' diag(weight) z to the lower triangle of `gram`. Rows past `rows` must have no weight.
void add_gram(ColumnSpan z, const Strip& weight, Index rows, Eigen::Ref<Matrix> gram);

// Adds a' diag(weight) b to `cross`.
void add_cross(ColumnSpan a, ColumnSpan b, const Strip& weight, Index rows, Eigen::Ref<Matrix> cross);

// The whole of a matrix whose lower triangle is given.
Matrix symmetric(Matrix lower);

}  // namespace cldrf
