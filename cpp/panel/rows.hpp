#pragma once

#include "panel/model.hpp"
#include "rows/source.hpp"

namespace cldrf::panel {

// The rows of some whole units, one unit after another. A unit's rows count alike.
struct Panel {
  struct Unit {
    Index id, begin, rows;
    Index correlated;    // the code of its correlated_within
    Index label = -1;    // that of most of its rows, if a start is being followed
    double weight = 0;   // the mean of its rows'
    double freedom = 0;  // its rows, less the levels that are absorbed
    double stretch = 0;  // the mean log derivative of the outcome's logarithm, if it is taken
  };

  std::vector<Unit> units;
  Matrix columns;  // the design's, then the outcome less the offset; all prepared()
  Matrix means;    // columns × units, before that
  Array seen;      // one for a row with a dose and an outcome at no point mass, else zero
  Array dose;
  Indices cells;                 // where each level of the nested effect begins, and the last one ends
  std::vector<Indices> crossed;  // each row's level of each crossed effect

  // `blocks` must come by unit. The crossed effects are not yet taken off.
  Panel(Blocks& blocks, const UnitDesign& design, Index labels = 0);

  Index rows() const { return columns.rows(); }
  Index levels() const;  // crossed, as far as the highest that occurs

  // The values of the rows that are seen, less the nested effect.
  Vector prepared(Vector values) const;

  // The prepared sum of each row's crossed effects, and the transpose of that map.
  Vector by_row(const Vector& effects) const;
  Vector by_level(const Vector& values, Index count) const;

  void take_off(const Vector& effects);
};

// All rows of a table.
Panel panel_of(const Table& table, const Scaling& scaling, Runtime& runtime, const UnitDesign& design,
               Index labels = 0);

// The weighted inverse covariance of a panel's rows, at a noise of one. A unit with large residuals counts for less.
class Precision {
 public:
  Precision(const Panel& panel, const Vector& variation, const Vector& residual);

  Vector operator()(Vector values) const;

  // Its diagonal, if units had no lines of their own.
  Vector weights() const;

 private:
  OwnLine<double>::Fit line_of(Index unit, const Vector& values) const;

  const Panel& panel_;
  std::vector<OwnLine<double>> lines_;
  Array weights_;
};

}  // namespace cldrf::panel
