#include "search/placement.hpp"

#include "mixture/posterior.hpp"

namespace cldrf {
namespace {

Placement::Part part_of(Eigen::ArrayXXd& all, Index part) {
  return all.middleCols(part * all.cols() / 4, all.cols() / 4);
}

}  // namespace

Placement::Placement(const Subsample& sample, const Mixture& mixture)
    : all_(sample.count(), 4 * mixture.form.components),
      residual(part_of(all_, 0)),
      scale(part_of(all_, 1)),
      prior(part_of(all_, 2)),
      posterior(part_of(all_, 3)),
      weight(sample.column(kWeight)) {
  Blocks blocks = sample.blocks();
  for (Posterior step(mixture, blocks.block()); blocks.next();) {
    step.update();
    for (Index k = 0; k < mixture.form.components; ++k) {
      const auto& component = step.components[k];
      blocks.store(component.residual, &residual(0, k));
      blocks.store(step.inverse_scale(k).inverse(), &scale(0, k));
      blocks.store(component.prior, &prior(0, k));
      blocks.store(component.posterior, &posterior(0, k));
    }
  }
}

Index Placement::label(Index row) const {
  Index best = 0;
  posterior.row(row).maxCoeff(&best);
  return best;
}

}  // namespace cldrf
