#pragma once

#include "rows/sampling.hpp"

namespace cldrf {

// Sees each unit's rows as the meat adds them, and may then change their total.
struct UnitCorrection {
  virtual ~UnitCorrection() = default;
  virtual void add(Index begin, Index end) = 0;
  // The unit is at `place` in each strip. Its totals may be added to, and are then multiplied by their part's factor.
  virtual void close(std::vector<Strips>& totals, Strips& factors, Index place, double stratum) = 0;
};

// The meat of every sandwich covariance: sums of products of estimating equations, which come in parts. With units,
// each unit's rows are added up first, and must come one after another.
class Meat {
 public:
  // The sums start with a matrix for each pair of parts: a × parts + b, filled for a ≥ b. These follow, and have all
  // parts' equations one after another. A cell is the rows that share both a unit and a second unit.
  enum Sum { kUnits, kByStratum, kBySecondUnit, kOfCells, kFurtherSums };
  static Index place(Sum sum, Index parts) { return parts * parts + sum; }

  // `parts` is read at each add().
  Meat(const std::vector<Strips>& parts, Matrix* sums, const Sampling& sampling, UnitCorrection* correction = nullptr)
      : parts_(parts), sums_(sums), sampling_(sampling), correction_(correction) {}

  // Adds the `active` parts of a block's rows, of which it reads only the IDs. With units or strata, `active` must
  // always be the same. Without, `copies` is the number of rows for which each one stands.
  void add(const Indices& active, const Block& block, const Strip& copies);
  void finish(const Indices& active);

 private:
  Matrix& sum(Sum which) { return sums_[place(which, count_of(parts_))]; }
  void add_products(const std::vector<Strips>& parts, const Indices& active, const Strip& weight, Index rows);
  void add_draws(const std::vector<Strips>& parts, const Indices& active, const Strip& strata, Index rows);
  void add_runs(const Indices& active);
  void close_unit(const Indices& active, bool last);
  void add_to_cells(const Strip& second_units, Index begin, Index end);
  void close_cells(bool last);

  const std::vector<Strips>& parts_;
  Matrix* sums_;
  const Sampling& sampling_;
  UnitCorrection* correction_;

  std::vector<Strips> totals_;  // of the units met since the last flush, and at `open_` of the one that may go on
  Strips factors_;
  Strip strata_ = Strip::Zero();
  struct Run {
    Index begin, end, place;
  };
  std::vector<Run> runs_;  // of the block's rows, which are not yet in the totals
  Index open_ = 0;
  double unit_ = -1;

  Matrix cells_;          // a column for each cell since the last flush
  Indices second_units_;  // of those cells
  Indices cell_of_;       // each second unit's latest
  Index first_open_ = 0;  // cell of the open unit
};

// The meat of all parts as one symmetric matrix, and where each part starts in it. The last start is its size.
struct WholeMeat {
  Matrix matrix;
  Indices starts;

  WholeMeat(const Matrix* sums, Index parts);
  Matrix between(Index a, Index b) const;
};

// The meat of units, or rows, about their own stratum's mean. A stratum of one has none, so it is taken about zero.
void centre_within_strata(const Matrix* sums, const Sampling& sampling, WholeMeat& meat);

// The small-sample factor on the meat of G units, G / (G - 1).
inline double few_units_factor(double units) { return units > 1 ? units / (units - 1) : 1; }

}  // namespace cldrf
