#include "binary/stages/three_stage.hpp"

#include "base/lists.hpp"
#include "binary/stages/regressions.hpp"
#include "rows/subsample.hpp"

namespace cldrf::binary {
namespace {

MixtureFit chosen_mixture(const Rows& rows, const Indices& counts, bool stops_early, std::uint64_t seed,
                          Runtime& runtime, ClusterEffects& result) {
  const Table sample = draw_subsample(rows.source, seed);
  double log_scale = 0, least = 0;
  for (const Index j : result.features) log_scale += std::log(rows.scaling.covariates[j].standardisation.scale);
  const auto bic_of = [&](const MixtureFit& fit) {
    return (fit.gaussians.moments.size() - 1) * std::log(fit.weight) -
           2 * (fit.log_likelihood - fit.weight * log_scale);
  };
  if (const auto one = fit_gaussians(rows, sample, result.features, 1, seed, runtime))
    result.one_cluster = bic_of(*one);
  std::optional<MixtureFit> best;
  for (const Index clusters : counts) {
    if (stops_early && best && clusters > best->gaussians.clusters() + 2) break;
    runtime.announce("Fitting " + std::to_string(clusters) + " clusters");
    auto fit = fit_gaussians(rows, sample, result.features, clusters, seed, runtime);
    if (!fit) continue;
    const double bic = bic_of(*fit);
    result.selection.push_back({clusters, bic, clusters});
    if (!best || bic < least) std::tie(best, least) = std::pair(std::move(fit), bic);
  }
  if (!best)
    throw InputError(
        "A cluster was left with too few rows. Ask for fewer clusters, or look for wild values in the features.");
  return *best;
}

void describe_clusters(const Gaussians& gaussians, const Scaling& scaling, ClusterEffects& result) {
  result.shares = gaussians.moments.row(0);
  result.means.resize(count_of(result.features), gaussians.clusters());
  result.deviations.resizeLike(result.means);
  for (Index k = 0; k < gaussians.clusters(); ++k) {
    const Matrix second = unpacked(gaussians.moments.col(k) / result.shares[k]);
    for (Index j = 0; j < count_of(result.features); ++j) {
      const Standardisation& units = scaling.covariates[result.features[j]].standardisation;
      result.means(j, k) = units.restore(second(j + 1, 0));
      result.deviations(j, k) = units.scale * std::sqrt(second(j + 1, j + 1) - square(second(j + 1, 0)));
    }
  }
}

}  // namespace

ClusterEffects three_stage(const Table& table, const Indices& counts, bool stops_early, std::uint64_t seed,
                           Runtime& runtime) {
  LocalSource source(table, runtime);
  const Scaling scaling = scaling_for(source);
  const Rows rows{source, scaling};
  ClusterEffects result{.features = independent(rows, up_to(count_of(table.covariates))).covariates};

  const MixtureFit mixture = chosen_mixture(rows, counts, stops_early, seed, runtime, result);
  const Gaussians& gaussians = mixture.gaussians;
  describe_clusters(gaussians, scaling, result);
  result.converged = mixture.converged;
  result.memberships = by_row(table, scaling, runtime, gaussians.clusters(), [&](const Block& block, Strips& out) {
    Strips statistics;
    gaussians.memberships(products_of(block, result.features, statistics), out);
  });

  const Regressions fitted = regress_on(rows, gaussians, result.features);
  const Sandwich errors = effect_errors(rows, mixture, result.features, fitted, table.units);
  result.effects = scaling.outcome.scale * (fitted.coefficients[1] - fitted.coefficients[0]);
  result.covariance = square(scaling.outcome.scale) * errors.covariance;
  result.mean_outcomes = scaling.outcome.restore(fitted.mean_outcomes.array()).eval();
  result.freedom = errors.freedom;
  return result;
}

}  // namespace cldrf::binary
