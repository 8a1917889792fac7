#include "rows/sampling.hpp"

#include <utility>

namespace cldrf {

Sums StratumPass::sum(Blocks& blocks) const {
  Sums counts(1);
  const Block& block = blocks.block();
  for (double unit = -1; blocks.next();) {
    for (Index row = 0; row < block.rows; ++row) {
      if (with_units && block[kUnit][row] == std::exchange(unit, block[kUnit][row])) continue;
      ++column_for(block[block.slot_of_id(kStratum)][row], 1, counts[0])[0];
    }
  }
  return counts;
}

Sampling sampling_of(const Rows& rows, const Table& like) {
  Sampling sampling{.with_units = like.units != nullptr, .two_way = like.id(kSecondUnit) != nullptr};
  if (!like.id(kStratum)) return sampling;
  StratumPass pass;
  pass.with_units = sampling.with_units;
  sampling.strata = rows.sum(pass)[0].row(0);
  return sampling;
}

Eigen::Ref<Vector> column_for(double code, Index height, Matrix& sums) {
  const auto column = static_cast<Index>(code);
  if (column >= sums.cols()) {
    Matrix wider = Matrix::Zero(height, std::max(column + 1, 2 * sums.cols()));
    std::copy_n(sums.data(), sums.size(), wider.data());
    sums.swap(wider);
  }
  return sums.col(column);
}

}  // namespace cldrf
