#pragma once

#include <optional>
#include "base/types.hpp"

namespace cldrf {

// The normal priors of a regression's coefficients, with variances in multiples of the noise's. Columns come in blocks,
// and blocks in families. A column's variance is its shape times the sum of its block's variance and its family's.
struct Priors {
  static constexpr Index kFree = -1;

  struct Family {
    double variance = 0;       // it stays zero if it starts so, and the blocks then share nothing
    double caution = 1;        // the mean squared score that its columns must beat
    double least_gain = 0;     // keeps a block's variance off zero, where intervals would be too short
    double margin = 1;         // intervals allow for this many times the variance, as it is only estimated
    double design_effect = 1;  // of noise that its columns meet in several rows at once
  };
  struct Block {
    Index family;
    double variance;
    bool normalised = false;
  };
  struct Column {
    Index block = kFree;
    double shape = 0;
    double noise = 1;  // where the column is large, in multiples of the average
    // Its sum of squares, and what the free columns leave of that. Both are zero until it has been in a fit.
    double squares = 0, information = 0;

    bool is_free() const { return block == kFree; }
  };

  std::vector<Family> families;
  std::vector<Block> blocks;
  std::vector<Column> columns;

  const Family& family_of(const Column& column) const { return families[blocks[column.block].family]; }
  // These two are of a column that is not free. Its strength is its prior variance over the variance of its estimate,
  // were it alone with the free columns.
  double variance(const Column& column) const;
  double strength(const Column& column) const { return variance(column) * column.information; }
  // Each column's inverse variance, or zero if it is free.
  Vector precisions() const;
};

// Moves the variances towards the maximum of the marginal likelihood, by fixed-point steps (MacKay 1992; Wood and
// Fasiolo 2017). `gram` has the response last, and counts as `rows` rows. Returns the noise's variance, which is
// estimated too unless it is given.
double maximise_evidence(const Matrix& gram, double rows, std::optional<double> noise, Index steps, Priors& priors);

}  // namespace cldrf
