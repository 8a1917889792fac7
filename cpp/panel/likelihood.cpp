#include "panel/likelihood.hpp"

#include "dose/gamma_function.hpp"

namespace cldrf::panel {
namespace {

constexpr double kCurvatureStep = 1e-5;

Matrix curvature_of(const UnitMixture& mixture, const UnitBlocks& blocks, const Vector& gradient) {
  const double noise = std::exp(mixture.variation(0)[kLogNoise]);
  Matrix curvature(mixture.size(), mixture.size());
  UnitMixture moved = mixture;
  for (Index j = 0; j < mixture.size(); ++j) {
    const double step = kCurvatureStep * (mixture.row_of(j) < mixture.prior_at() ? noise : 1);
    Vector there = mixture.fitted();
    there[j] += step;
    moved.set(there);
    curvature.col(j) = (gradient - likelihood_sums(moved, blocks, kGradient)[kGradient].col(0)) / step;
  }
  return curvature;
}

}  // namespace

Likelihood::Likelihood(const UnitMixture& mixture)
    : posterior(mixture.components()),
      mixture_(mixture),
      tail_(std::exp(mixture.variation(0)[kLogFreedom])),
      prior_(mixture.components()),
      scores_(mixture.components()) {}

std::pair<double, double> Likelihood::constant(double freedom) {
  const auto [entry, fresh] = constants_.try_emplace(freedom);
  if (fresh) {
    const double prior = tail_ / 2, both = (tail_ + freedom) / 2, rise = std::log1p(freedom / tail_);
    entry->second = {
        log_gamma_rest(both) - log_gamma_rest(prior) + (both - 0.5) * rise - freedom * (0.5 + kLogRootTwoPi),
        prior * (digamma_rest(both) - digamma_rest(prior) + rise) - freedom / 2};
  }
  return entry->second;
}

void Likelihood::add_density(Index k, const Strip& constants, const Strip& slopes) {
  const Vector variation = mixture_.variation(k);
  Leftover left(*block_, to_residual(mixture_.coefficients(k)), variation);
  const auto& [own, line] = std::tie(left.own, left.line);
  const Strip& freedom = block_->fields[kFreedom];
  const double precision = std::exp(-2 * variation[kLogNoise]);
  const Strip relative = left.squares * (precision / tail_), fall = (1 + relative).log();
  const Strip trust = (tail_ + freedom) * (precision / tail_) / (1 + relative), inverse = own.determinant.inverse();
  posterior[k] += constants - freedom * variation[kLogNoise] - 0.5 * (own.determinant.log() + (tail_ + freedom) * fall);

  Strips& scores = scores_[k] = std::move(left.products);
  scores.resize(block_->columns + kVariations);
  for (Index j = 0; j < block_->columns; ++j) scores[j] *= trust;
  Strip* const of = &scores[block_->columns];
  of[kLogLevelSpread] = trust * own.level * line.level_score.square() + (1 + own.slope * own.squares) * inverse - 1;
  of[kLogSlopeSpread] = trust * own.slope * line.slope_score.square() + (1 + own.level * own.ones) * inverse - 1;
  of[kLogNoise] = trust * left.squares - freedom - of[kLogLevelSpread] - of[kLogSlopeSpread];
  of[kPivot] = own.slope * own.cross * inverse - trust * line.level_score * line.slope;
  of[kLogFreedom] = slopes + 0.5 * (trust * left.squares - tail_ * fall);
}

void Likelihood::update(const UnitBlock& block) {
  block_ = &block;
  const Strip &freedom = block.fields[kFreedom], &start = block.fields[kStart];
  Strip constants, slopes;
  std::pair<double, double> both;
  for (Index i = 0; i < kBlockRows; ++i) {
    if (i == 0 || freedom[i] != freedom[i - 1]) both = constant(freedom[i]);
    std::tie(constants[i], slopes[i]) = both;
  }
  // Turns log odds into shares, and returns the log of their total.
  const auto softmax = [](Strips& odds) -> Strip {
    Strip top = odds[0], total = Strip::Zero();
    if (odds.size() == 1) return odds[0].setOnes(), top;
    for (const Strip& each : odds) top = top.max(each);
    for (Strip& each : odds) total += each = (each - top).max(-200.0).exp();
    for (Strip& each : odds) each /= total;
    return top + total.log();
  };
  Columns means;
  for (Index j = 0; j < block.columns; ++j) means.push_back(&block.mean(j));
  for (Index k = 0; k < mixture_.components(); ++k) {
    combine(means, &mixture_.parameters(mixture_.prior_at(), k), prior_[k]);
    posterior[k] = prior_[k];
    add_density(k, constants, slopes);
    if (start[0] >= 0 && mixture_.components() > 1)
      posterior[k] = (start == static_cast<double>(k)).select(posterior[k], -1e100);
  }
  log_likelihood = softmax(posterior) - softmax(prior_);
}

const Strip& Likelihood::score(Index k, Index row) const {
  return scores_[k][row < mixture_.prior_at() ? row : row - block_->columns];
}

void Likelihood::scores(const Strips& shares, Strips& out) const {
  out.resize(mixture_.size());
  Strip* next = out.data();
  for (const Index row : mixture_.shared) {
    next->setZero();
    for (Index k = 0; k < count_of(shares); ++k) *next += shares[k] * score(k, row);
    ++next;
  }
  Strip total = Strip::Zero();
  for (const Strip& share : shares) total += share;
  for (const Index row : mixture_.own) {
    for (Index k = 0; k < count_of(shares); ++k) {
      if (mixture_.is_prior(row)) {
        *next++ = (shares[k] - total * prior_[k]) * block_->mean(row - mixture_.prior_at());
      } else {
        *next++ = shares[k] * score(k, row);
      }
    }
  }
}

Sums likelihood_sums(const UnitMixture& mixture, const UnitBlocks& blocks, Index detail) {
  const Index size = mixture.size();
  Sums sums{Matrix::Zero(1, 1), Matrix::Zero(size, 1)};
  if (detail >= kProducts) sums.push_back(Matrix::Zero(size, size));
  Likelihood likelihood(mixture);
  Strips scores;
  for (const UnitBlock& block : blocks) {
    const Strip& weight = block.fields[kUnitWeight];
    likelihood.update(block);
    sums[kValue](0) += (weight * likelihood.log_likelihood).sum();
    likelihood.scores(likelihood.posterior, scores);
    add_cross(columns_of(scores), {&ones()}, weight, block.count, sums[kGradient]);
    if (detail >= kProducts) add_gram(columns_of(scores), weight, block.count, sums[kProducts]);
  }
  if (detail >= kCurvature) sums.push_back(curvature_of(mixture, blocks, sums[kGradient]));
  return sums;
}

Sums UnitLikelihoodPass::sum(Blocks& blocks) const {
  Panel panel(blocks, mixture.design);
  panel.take_off(mixture.design.effects);
  return likelihood_sums(mixture, blocks_of(panel), detail);
}

Eigen::ArrayXXd posteriors(const UnitMixture& mixture, const UnitBlocks& blocks) {
  Eigen::ArrayXXd shares((count_of(blocks) - 1) * kBlockRows + blocks.back().count, mixture.components());
  Likelihood likelihood(mixture);
  for (Index b = 0; b < count_of(blocks); ++b) {
    likelihood.update(blocks[b]);
    for (Index k = 0; k < shares.cols(); ++k)
      std::copy_n(likelihood.posterior[k].data(), blocks[b].count, &shares(b * kBlockRows, k));
  }
  return shares;
}

}  // namespace cldrf::panel
