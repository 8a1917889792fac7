#pragma once

#include "rows/source.hpp"

namespace cldrf {

// The meat of every sandwich covariance: sums of products of estimating equations, which come in parts. With units,
// each unit's rows are added up first, and must come one after another.
class Meat {
 public:
  // `parts` is read at each add(). `sums` has a matrix for each pair of parts: a × parts + b, filled for a ≥ b.
  Meat(const std::vector<Strips>& parts, Matrix* sums, bool with_units)
      : parts_(parts), sums_(sums), with_units_(with_units) {}

  // Adds the `active` parts of a block's rows. With units it reads `unit`, and else `copies`: the number of rows for
  // which each one stands.
  void add(const Indices& active, const Strip& unit, const Strip& copies, Index rows);

  // Returns the number of units, which is zero for independent rows.
  Index finish(const Indices& active);

 private:
  void add_products(const std::vector<Strips>& parts, const Indices& active, const Strip& weight, Index rows);
  void add_finished(const Indices& active, Index count);

  const std::vector<Strips>& parts_;
  Matrix* sums_;
  bool with_units_;
  std::vector<Strips> totals_;  // of the units met since the last flush; the last may go on
  Index open_ = -1, units_ = 0;
  double unit_ = -1;
};

// The small-sample factor on the meat of G units, G / (G - 1).
inline double few_units_factor(Index units) { return units > 1 ? units / (units - 1.0) : 1; }

}  // namespace cldrf
