#include "search/placement.hpp"

#include "mixture/posterior.hpp"

namespace cldrf {
namespace {

constexpr Index kParts = 4;

Placement::Part part_of(Eigen::ArrayXXd& all, Index part) {
  return all.middleCols(part * all.cols() / kParts, all.cols() / kParts);
}

}  // namespace

Placement::Placement(const Subsample& sample, const Mixture& mixture)
    : all_(sample.count(), kParts * mixture.form.components),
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

void Group::absorb(const Group& other) {
  const auto higher = other.highest_prior > highest_prior;
  residual = higher.select(other.residual, residual);
  scale = higher.select(other.scale, scale);
  highest_prior = highest_prior.max(other.highest_prior);
  components.insert(components.end(), other.components.begin(), other.components.end());
  members += other.members;
  prior += other.prior;
}

std::vector<Group> groups_of(const Placement& placed) {
  std::vector<Group> groups;
  for (Index k = 0; k < placed.prior.cols(); ++k) {
    const Array members = placed.weight * placed.posterior.col(k), prior = placed.prior.col(k);
    groups.push_back({{k}, members, prior, prior, placed.residual.col(k), placed.scale.col(k)});
  }
  return groups;
}

Meeting::Meeting(const Placement& placed, const Group& a, const Group& b)
    : weight(placed.weight * a.prior.min(b.prior)),
      gap((a.residual - b.residual).abs()),
      separation(gap / a.scale.max(b.scale)) {}

double Meeting::distance() const { return mean_of(separation, weight); }

}  // namespace cldrf
