#include "mixture/point_mass_odds.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/newton.hpp"
#include "algebra/stepwise.hpp"

namespace cldrf {
namespace {

constexpr double kOddsRidge = 0.01;
// Loose: the fits are only compared by their deviance.
constexpr Newton::Rules kOddsScoring{
    .tolerance = 0.02, .most_evaluations = 31, .longest_step = 3, .shrink = 4, .regrow = 2, .least_share = 1e-3};
constexpr double kMostLogOdds = 100;
constexpr double kFarthestMass = 6;  // more distance says nothing more

Strip odds_of(const Strip& log_odds) {
  Strip odds = log_odds.max(-kMostLogOdds).min(kMostLogOdds);
  for_each_lanes([values = lanes_of(odds)](Index i) { values[i] = bounded_exp(values[i]); });
  return odds;
}

}  // namespace

Terms point_mass_terms(Index covariates) {
  return joined({{}, linear(kDose), squared(kDose)}, intercept_and_covariates(covariates));
}

Strip point_mass_distance(const Posterior& step, Index component) {
  return (step.components[component].residual * step.inverse_scale(component)).max(-kFarthestMass).min(kFarthestMass);
}

Strip point_mass_odds(const Strip& log_odds, const double* pull, const Strip& distance) {
  return odds_of(log_odds + pull[0] * distance + pull[1] * distance.abs());
}

PointMassOdds::PointMassOdds(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of, Index mass)
    : cluster_of_(cluster_of), clusters_(std::ranges::max(cluster_of) + 1) {
  const double value = mixture.form.recording.point_masses[mass];
  Blocks blocks = sample.blocks();
  Block& block = blocks.block();
  Design design(point_mass_terms(block.covariates), block);
  for (Posterior step(mixture, block); blocks.next();) {
    Chunk& chunk = chunks_.emplace_back();
    step.update();
    chunk.at_mass = (block[kOutcome] == value).select(Strip::Ones(), 0.0);
    chunk.weight = step.weight + chunk.at_mass * block[kWeight];
    block[kOutcome].setConstant(value);
    step.update();
    for (Index k = 0; k < mixture.form.components; ++k) {
      chunk.prior.push_back(step.components[k].prior);
      chunk.distance.push_back(point_mass_distance(step, k));
    }
    for (const Strip* column : design.build()) chunk.terms.push_back(*column);
  }
}

Array PointMassOdds::squared_distances() const {
  Array squares = Array::Zero(clusters_);
  double rows = 0;
  for (const Chunk& chunk : chunks_) {
    Strips nearest(clusters_, Strip::Constant(kFarthestMass));
    for (Index k = 0; k < count_of(cluster_of_); ++k)
      nearest[cluster_of_[k]] = nearest[cluster_of_[k]].min(chunk.distance[k].abs());
    const Strip weight = chunk.weight * chunk.at_mass;
    for (Index c = 0; c < clusters_; ++c) squares[c] += (weight * nearest[c].square()).sum();
    rows += weight.sum();
  }
  return squares / rows;
}

std::pair<double, Matrix> PointMassOdds::evaluate(const Vector& coefficients) const {
  const Index size = coefficients.size();
  Matrix gram = Matrix::Zero(size + 1, size + 1);
  double deviance = kOddsRidge * coefficients.squaredNorm();
  Strips slopes(intercept_at());
  Strip logit, working;
  for (const Chunk& chunk : chunks_) {
    for (Strip& slope : slopes) slope.setZero();
    Strip total = Strip::Zero();
    for (Index k = 0; k < count_of(cluster_of_); ++k) {
      const Strip& distance = chunk.distance[k];
      const Strip odds = chunk.prior[k] * point_mass_odds(Strip::Constant(coefficients[cluster_of_[k]]),
                                                          &coefficients[pull_at()], distance);
      total += odds;
      slopes[cluster_of_[k]] += odds;
      slopes[pull_at()] += odds * distance;
      slopes[pull_at() + 1] += odds * distance.abs();
    }
    for (Strip& slope : slopes) slope /= total;
    Columns columns = columns_of(chunk.terms);
    combine(columns, coefficients.data() + intercept_at(), logit);
    const Strip chance = (1 + odds_of(-logit) / total).inverse().max(1e-10).min(1 - 1e-10);
    const Strip variance = chance * (1 - chance);
    deviance -= 2 * (chunk.weight * (1 - (chunk.at_mass - chance).abs()).log()).sum();
    working = (chunk.at_mass - chance) / variance;
    for (Index j = 0; j < intercept_at(); ++j) columns.insert(columns.begin() + j, &slopes[j]);
    columns.push_back(&working);
    add_gram(columns, chunk.weight * variance, kBlockRows, gram);
  }
  gram.diagonal().array() += kOddsRidge;
  gram.row(size).head(size) -= kOddsRidge * coefficients;
  return {deviance, symmetric(gram)};
}

PointMassOdds::Fit PointMassOdds::fit(Vector start, const Indices& free) const {
  Newton newton(start(free), kOddsScoring);
  while (!newton.done()) {
    start(free) = newton.point();
    const auto [deviance, gram] = evaluate(start);
    newton.update(-deviance / 2, gram.col(start.size())(free), submatrix(gram, free));
  }
  start(free) = newton.best();
  return {start, free, -2 * newton.objective()};
}

PointMassOdds::Fit PointMassOdds::select(const Indices& forced, double penalty) const {
  std::vector<Move> moves;
  for (Index j = pull_at(); j < size(); ++j) moves.push_back({{j}, true});
  Fit best = fit(Vector::Zero(size()), forced);
  for (;;) {
    const Criterion one_more{[](double squares) { return squares; }, penalty, count_of(best.free) + 1};
    const Indices free = stepwise(evaluate(best.coefficients).second, best.free, moves, one_more);
    if (free.size() == best.free.size()) return best;
    best = fit(best.coefficients, free);
  }
}

}  // namespace cldrf
