#include "search/placement.hpp"

#include "mixture/posterior.hpp"

namespace cldrf {
namespace {

Placement::Part part_of(Eigen::ArrayXXd& all, Index part) {
  return all.middleCols(part * all.cols() / 5, all.cols() / 5);
}

Strip dose_part(const Terms& terms, const Columns& columns, const double* coefficients) {
  Strip part = Strip::Zero();
  for (Index j = 0; j < count_of(terms); ++j) {
    if (terms[j].of_dose_alone()) part += coefficients[j] * *columns[j];
  }
  return part;
}

}  // namespace

Placement::Placement(const Subsample& sample, const Mixture& mixture)
    : all_(sample.count(), 5 * mixture.form.components),
      residual(part_of(all_, 0)),
      scale(part_of(all_, 1)),
      prior(part_of(all_, 2)),
      posterior(part_of(all_, 3)),
      dose_effect(part_of(all_, 4)),
      dose_spread(sample.count()),
      weight(sample.column(kWeight)) {
  const Form& form = mixture.form;
  Blocks blocks = sample.blocks();
  for (Posterior step(mixture, blocks.block()); blocks.next();) {
    step.update();
    blocks.store(dose_part(form.spread, step.spread_columns(), mixture.spread()), dose_spread.data());
    for (Index k = 0; k < form.components; ++k) {
      const auto& component = step.components[k];
      blocks.store(component.residual, &residual(0, k));
      blocks.store(step.inverse_scale(k).inverse(), &scale(0, k));
      blocks.store(component.prior, &prior(0, k));
      blocks.store(component.posterior, &posterior(0, k));
      blocks.store(dose_part(form.own, step.mean_columns(), mixture.own(k)), &dose_effect(0, k));
    }
  }
}

Index Placement::label(Index row) const {
  Index best = 0;
  posterior.row(row).maxCoeff(&best);
  return best;
}

}  // namespace cldrf
