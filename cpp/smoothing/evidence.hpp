#pragma once

#include <optional>
#include "base/types.hpp"

namespace cldrf {

// The normal priors of a regression's coefficients, with variances in multiples of the noise's. Columns come in blocks,
// and blocks in families. A column's variance is its shape times the sum of its block's variance and its family's.
struct Priors {
  static constexpr Index kFree = -1;

  struct Family {
    double variance = 0;    // it stays zero if it starts so, and the blocks then share nothing
    double selection = 1;   // the mean squared score that screening gives its columns by chance
    double least_gain = 0;  // keeps a block's variance off zero, where intervals would be too short

    double margin = 1;  // intervals allow for this many times the variance, as it is only estimated
    double design_effect = 1;  // of noise that its columns see in several rows at once
  };
  struct Block {
    Index family;
    double variance;
  };
  struct Column {
    Index block = kFree;
    double shape = 0;
    double noise = 1;  // where the column is large, in multiples of the average
  };

  std::vector<Family> families;
  std::vector<Block> blocks;
  std::vector<Column> columns;

  // Of a column that is not free.
  double variance(const Column& column) const;
  const Family& family_of(const Column& column) const { return families[blocks[column.block].family]; }
};

struct Evidence {
  double noise;        // its variance
  Vector information;  // each column's sum of squares that the free ones leave
};

// Moves the variances towards the maximum of the marginal likelihood, by fixed-point steps (MacKay 1992; Wood and
// Fasiolo 2017). `gram` has the response last, and counts as `rows` rows. The noise is estimated too, unless it is
// given.
Evidence maximise_evidence(const Matrix& gram, double rows, std::optional<double> noise, Index steps, Priors& priors);

}  // namespace cldrf
