#include "dose/log_link.hpp"

#include "dose/gamma_function.hpp"

namespace cldrf {
namespace {

constexpr double kFarthestLogMean = 100;

double shape_of(double log_spread) { return std::exp(-2 * log_spread); }

// function(values), a register at a time, in the first `rows` rows.
Strip mapped(const Strip& values, const auto& function, Index rows = kBlockRows) {
  Strip out;
  for (Index i = 0; i * kLanes < rows; ++i) lanes_of(out)[i] = function(lanes_of(values)[i]);
  return out;
}

Strip log_one_plus_each(const Strip& values) {
  return mapped(values, [](Lanes x) { return log_one_plus(x); });
}

// A costly function of each count. Small whole counts repeat, so it is then computed once for each value.
Strip per_count(const Strip& counts, const auto& function) {
  Strip whole = (counts + 0.5).floor();
  const double most = whole.maxCoeff();
  if (!((counts - whole).abs().sum() < 1e-9 && most < kBlockRows)) return mapped(counts, function);
  static const Strip kWholeNumbers = Strip::LinSpaced(0, kBlockRows - 1);
  const Strip table = mapped(kWholeNumbers, function, static_cast<Index>(most) + 1);
  for (Index row = 0; row < kBlockRows; ++row) whole[row] = table[static_cast<Index>(whole[row])];
  return whole;
}

}  // namespace

LogLink::LogLink(const DoseLaw& law, const Strip& doses, const Strip& expected)
    : family_(law.family),
      scale_(law.predictor.scale),
      dose_(law.relative(doses)),
      log_mean_((scale_ * expected).max(-kFarthestLogMean).min(kFarthestLogMean)) {
  if (family_ != Family::kGamma) {
    dose_ *= law.dose.centre;
    log_mean_ += law.predictor.centre;
  }
  mean_ = log_mean_.exp();
  if (family_ == Family::kGamma) log_dose_ = dose_.log(), ratio_ = dose_ / mean_;
}

Strip LogLink::log_density(double log_spread) const {
  const double shape = shape_of(log_spread);
  if (family_ == Family::kGamma)
    return shape * (log_dose_ - log_mean_ + 1 - ratio_) - log_dose_ -
           (log_spread + kLogRootTwoPi + log_gamma_rest(shape));
  if (family_ == Family::kPoisson)
    return dose_ * log_mean_ - mean_ - per_count(dose_, [](const Lanes& count) { return log_factorial(count); });
  const Strip coefficient = per_count(dose_, [&](const Lanes& count) {
    return (count + (shape - 0.5)) * log_one_plus(count * (1 / shape)) - count - log_factorial(count) +
           log_gamma_rest(count + shape) - log_gamma_rest(shape);
  });
  return coefficient + dose_ * log_mean_ - (dose_ + shape) * log_one_plus_each(mean_ * (1 / shape));
}

Strip LogLink::by_expected(double log_spread) const {
  const double shape = shape_of(log_spread);
  if (family_ == Family::kGamma) return scale_ * shape * (ratio_ - 1);
  if (family_ == Family::kPoisson) return scale_ * (dose_ - mean_);
  return scale_ * shape * (dose_ - mean_) / (mean_ + shape);
}

Strip LogLink::by_spread(double log_spread) const {
  const double shape = shape_of(log_spread);
  if (family_ == Family::kPoisson) return Strip::Zero();
  if (family_ == Family::kGamma) return -2 * shape * (log_dose_ - log_mean_ + 1 - ratio_ - digamma_rest(shape));
  const Strip excess = ((dose_ - mean_) / (mean_ + shape)).max(1e-15 - 1);
  const Strip rest = per_count(dose_, [&](const Lanes& count) { return digamma_rest(count + shape); });
  return -2 * shape * (log_one_plus_each(excess) - excess + rest - digamma_rest(shape));
}

Strip LogLink::curvature(double log_spread) const {
  const double shape = shape_of(log_spread);
  if (family_ == Family::kGamma) return square(scale_) * shape * ratio_;
  if (family_ == Family::kPoisson) return square(scale_) * mean_;
  return square(scale_) * shape * mean_ * (dose_ + shape) / (mean_ + shape).square();
}

}  // namespace cldrf
