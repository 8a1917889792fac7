#include "diagnostics/predict.hpp"

#include <deque>

#include "diagnostics/prior.hpp"

namespace cldrf {

void prior_memberships(const Summary& summary, const Table& table, Runtime& runtime, double* memberships) {
  for_each_task(table, summary.scaling, runtime, [&](Blocks& blocks) {
    for (Prior prior(summary, blocks.block()); blocks.next();) {
      const Strips shares = prior.update();
      for (Index c = 0; c < count_of(shares); ++c) blocks.store(shares[c], memberships + c * table.rows);
    }
  });
}

void expected_outcomes(const Summary& summary, const Table& table, Runtime& runtime, double* outcomes) {
  for_each_task(table, summary.scaling, runtime, [&](Blocks& blocks) {
    Block& block = blocks.block();
    std::deque<ModelMatrix> designs;
    for (const Cluster& cluster : summary.clusters)
      designs.emplace_back(cluster.model.features, cluster.model.terms, block);
    const Link link = summary.clusters[0].model.link;
    while (blocks.next()) {
      Strip mean = Strip::Zero(), predictor, own, slope;
      for (Index c = 0; c < count_of(designs); ++c) {
        apply(summary.clusters[c].curve.dose, block);
        combine(designs[c].build(), summary.clusters[c].model.systematic().data(), predictor);
        inverse_link(link, predictor, own, slope);
        mean += block.known_membership(c) * own;
      }
      if (link == Link::kIdentity) mean = summary.scaling.outcome.restore(mean);
      blocks.store(mean, outcomes);
    }
  });
}

}  // namespace cldrf
