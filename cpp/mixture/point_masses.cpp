#include "mixture/point_masses.hpp"

#include "mixture/point_mass_odds.hpp"

namespace cldrf {
namespace {

constexpr double kShareBonus = 4;  // a cluster's own share is the explanation preferred, other things equal
constexpr double kOrdinary = 2.5;  // scales from a component's mean
constexpr double kChiSquared95 = 3.84;
constexpr double kMisfit = 0.004;  // deviance per row that the odds' rough form could cost any explanation
constexpr double kWidestLogOdds = 10;

LogOdds log_odds_of(const PointMassOdds& odds, const Vector& coefficients, const Indices& cluster_of) {
  return {coefficients(cluster_of),
          {coefficients[odds.pull_at()], coefficients[odds.pull_at() + 1]},
          coefficients.tail(coefficients.size() - odds.intercept_at())};
}

double bic_of(const PointMassOdds::Fit& fit, double rows) { return fit.deviance + std::log(rows) * count_of(fit.free); }

PointMassOdds::Fit simplest_odds(const PointMassOdds& odds, double rows) {
  const double penalty = std::log(rows);
  const auto alike = odds.select({odds.intercept_at()}, penalty);
  Indices shares{odds.intercept_at()};
  for (Index c = 1; c < odds.pull_at(); ++c) shares.push_back(c);
  const auto unlike = odds.select(shares, penalty);
  return bic_of(unlike, rows) - kShareBonus < bic_of(alike, rows) ? unlike : alike;
}

// The data cannot say whose a point mass is, as dose and covariates could move its odds in any way. One that is an
// ordinary outcome for only some clusters is taken for theirs.
std::optional<Vector> odds_by_nearness(const PointMassOdds& odds) {
  const Array squares = odds.squared_distances();
  if (!(squares.minCoeff() < square(kOrdinary) && squares.maxCoeff() > square(kOrdinary))) return std::nullopt;
  Vector start = Vector::Zero(odds.size());
  start.head(squares.size()) = (squares.minCoeff() - squares) / 2;
  Indices common;
  for (Index j = odds.intercept_at(); j < odds.size(); ++j) common.push_back(j);
  return odds.fit(start, common).coefficients;
}

// The ends of the profile-likelihood interval for one cluster's share, when dose and covariates may also move the odds.
std::array<Vector, 2> profile_interval(const PointMassOdds& odds, Vector start, Index cluster, double rows) {
  const double critical = std::sqrt(kChiSquared95 + kMisfit * rows);
  const Index reference = cluster == 0 ? 1 : 0;
  Indices free;
  for (Index j = 0; j < start.size(); ++j) {
    if (j != reference && j != cluster && (j < odds.pull_at() || j >= odds.intercept_at())) free.push_back(j);
  }
  Indices with_share = free;
  with_share.push_back(cluster);
  const PointMassOdds::Fit centre = odds.fit(std::move(start), with_share);
  std::array<Vector, 2> ends;
  for (const int side : {0, 1}) {
    PointMassOdds::Fit inner = centre;
    ends[side] = centre.coefficients;
    for (double offset = 0.25; offset < 2 * kWidestLogOdds; offset *= 1.7) {
      Vector moved = inner.coefficients;
      moved[cluster] = centre.coefficients[cluster] + (side == 0 ? -offset : offset);
      const PointMassOdds::Fit outer = odds.fit(moved, free);
      const auto root_deviance = [&](const PointMassOdds::Fit& fit) {
        return std::sqrt(std::max(fit.deviance - centre.deviance, 0.0));
      };
      const double reach = root_deviance(outer) < critical
                               ? 1
                               : (critical - root_deviance(inner)) / (root_deviance(outer) - root_deviance(inner));
      ends[side] = inner.coefficients + reach * (outer.coefficients - inner.coefficients);
      if (reach < 1) break;
      inner = outer;
    }
  }
  return ends;
}

}  // namespace

PointMasses fit_point_masses(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of) {
  const Index clusters = std::ranges::max(cluster_of) + 1;
  PointMasses point_masses;
  for (Index mass = 0; mass < count_of(mixture.form.recording.point_masses); ++mass) {
    const PointMassOdds odds(sample, mixture, cluster_of, mass);
    const Vector simplest = simplest_odds(odds, sample.weight()).coefficients;
    point_masses.log_odds.push_back(log_odds_of(odds, odds_by_nearness(odds).value_or(simplest), cluster_of));
    // With two clusters, one's gain is the other's loss.
    for (Index cluster = clusters == 2 ? 1 : 0; cluster < clusters; ++cluster) {
      const auto [low, high] = profile_interval(odds, simplest, cluster, sample.weight());
      point_masses.profile_bounds.push_back(
          {mass, {log_odds_of(odds, low, cluster_of), log_odds_of(odds, high, cluster_of)}});
    }
  }
  return point_masses;
}

double cost_of_point_mass(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of, Index mass) {
  const PointMassOdds odds(sample, mixture, cluster_of, mass);
  return bic_of(simplest_odds(odds, sample.weight()), sample.weight());
}

void place_point_mass(const Posterior& step, const Block& block, double mass, const LogOdds& log_odds,
                      Strips& posterior) {
  const auto at_mass = block[kOutcome] == mass;
  for (Index k = 0; k < count_of(posterior); ++k) {
    const Strip odds =
        point_mass_odds(Strip::Constant(log_odds.shares[k]), log_odds.pull.data(), point_mass_distance(step, k));
    posterior[k] = at_mass.select(step.components[k].prior * odds, posterior[k]);
  }
  normalise(posterior);
}

}  // namespace cldrf
