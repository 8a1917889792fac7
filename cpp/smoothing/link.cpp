#include "smoothing/link.hpp"

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

constexpr double kMostLogit = 30, kMostLogMean = 150;

}  // namespace

Strip response_of(Link link, const Standardisation& outcome, const Strip& standardised) {
  if (link == Link::kIdentity) return standardised;
  // Standardising leaves a trace of rounding in a zero or a one.
  const Strip raw = outcome.restore(standardised);
  return (raw < 1e-14 * outcome.centre).select(0.0, raw);
}

[[gnu::flatten]] void inverse_link(Link link, const Strip& predictor, Strip& mean, Strip& slope) {
  if (link == Link::kIdentity) return mean = predictor, void(slope.setOnes());
  const double most = link == Link::kLog ? kMostLogMean : kMostLogit;
  for_each_lanes([&](Index i) {
    const Lanes odds = bounded_exp(smaller(larger(lanes_of(predictor)[i], all_lanes(-most)), all_lanes(most)));
    const Lanes rest = link == Link::kLog ? all_lanes(1) : 1 / (1 + odds);
    lanes_of(mean)[i] = odds * rest;
    lanes_of(slope)[i] = odds * rest * rest;
  });
}

std::pair<double, double> link_of(Link link, double mean) {
  if (link == Link::kIdentity) return {mean, 1};
  if (link == Link::kLog) return mean = std::max(mean, std::exp(-kMostLogMean)), std::pair{std::log(mean), mean};
  mean = std::clamp(mean, std::exp(-kMostLogit), 1 - std::exp(-kMostLogit));
  return {std::log(mean / (1 - mean)), mean * (1 - mean)};
}

}  // namespace cldrf
