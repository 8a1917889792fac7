#include "membership/unit_counts.hpp"

namespace cldrf {

Sums UnitCountPass::sum(Blocks& blocks) const {
  const Block& block = blocks.block();
  const Strip& units = block[block.slot_of_id(kPanelUnit)];
  Matrix counts = Matrix::Zero(assignment.clusters(), 1);
  double last = -1;
  for (Memberships memberships(assignment, block); blocks.next();) {
    const Strips& shares = memberships.update();
    for (Index i = 0; i < block.rows; ++i) {
      if (std::exchange(last, units[i]) == units[i]) continue;
      for (Index c = 0; c < counts.size(); ++c) counts(c) += shares[c][i];
    }
  }
  return {counts};
}

Vector unit_counts(const Rows& rows, const Assignment& assignment) {
  UnitCountPass pass;
  pass.assignment = assignment;
  return rows.sum(pass)[0];
}

}  // namespace cldrf
