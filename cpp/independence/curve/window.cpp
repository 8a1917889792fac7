#include "independence/curve/window.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <span>

namespace cldrf::independence {
namespace {

constexpr Index kProbes = 12;
constexpr double kNarrowing = 0.7;
constexpr double kPlainBias = 2.5;    // the mean of its squared standard scores, which is one if there is none
constexpr double kChanceScore = 1.5;  // what the narrowest window may show by chance
constexpr double kLeastWindowRows = 30, kRowsPerCovariate = 5;

// Visits rows from the nearest dose outwards until enough(row), and returns that row's distance.
std::optional<double> distance_until(const Array& doses, double dose, auto enough) {
  Index right = std::lower_bound(doses.begin(), doses.end(), dose) - doses.begin(), left = right - 1;
  while (left >= 0 || right < doses.size()) {
    const bool go_left = right == doses.size() || (left >= 0 && dose - doses(left) < doses(right) - dose);
    const Index row = go_left ? left-- : right++;
    if (enough(row)) return std::abs(doses(row) - dose);
  }
  return std::nullopt;
}

// Quantiles that crowd towards the tails, where windows are widest.
std::vector<double> probes_of(const WeightedRows& rows) {
  std::vector<double> probes;
  const Array shares = rows.mass / rows.mass.sum();
  double below = shares(0);
  for (Index k = 0, row = 0; k < kProbes; ++k) {
    const double wanted = square(std::sin(std::numbers::pi / 2 * (k + 1) / (kProbes + 1)));
    while (below < wanted && row + 1 < shares.size()) below += shares(++row);
    probes.push_back(rows.dose(row));
  }
  return probes;
}

double bias_score(const WeightedRows& rows, std::span<const double> probes, double fraction, int degree,
                  Runtime& runtime) {
  Array scores(2 * count_of(probes));
  runtime.parallel_for(count_of(probes), [&](Index k) {
    const LocalFit fit(rows, probes[k], window_reach(rows, probes[k], fraction, degree), degree);
    for (const Index j : {0, 1}) scores[2 * k + j] = square(fit.smoothing[j]) / (fit.smoothing_variance[j] + 1e-300);
  });
  return scores.mean();
}

}  // namespace

double window_reach(const WeightedRows& rows, double dose, double fraction, int degree) {
  std::vector<double> seen;
  const auto least = distance_until(rows.dose, dose, [&](Index row) {
    if (rows.weights(row) > 0 && std::ranges::count(seen, rows.dose(row)) == 0) seen.push_back(rows.dose(row));
    return count_of(seen) > degree;
  });
  if (!least) throw InputError("The dose has too few distinct values for a local polynomial of this degree.");
  double wanted = std::floor(fraction * rows.mass.sum());
  const auto reach = distance_until(rows.dose, dose, [&](Index row) { return (wanted -= rows.mass(row)) < 1e-3; });
  // The kernel is zero at the edge, so the last dose needed must lie inside it.
  return std::max(reach.value_or((rows.dose - dose).abs().maxCoeff()), 1.1 * *least);
}

Span chosen_span(const WeightedRows& rows, int degree, Runtime& runtime) {
  const double count = rows.mass.sum();
  const double least = std::max((kLeastWindowRows + kRowsPerCovariate * rows.covariates.cols()) / count, 0.01);
  const std::vector<double> probes = probes_of(rows);
  const auto score_at = [&](double fraction) { return bias_score(rows, probes, fraction, degree, runtime); };
  Span span{0.7 * std::min(1.0, std::pow(count / 2000, -0.2))};
  const double first = score_at(span.fraction);
  if (first < kPlainBias) return span;
  // A far narrower window, away from the tails, has no bias to speak of. So it shows what noise alone scores.
  const auto middle = std::span(probes).subspan(kProbes / 4, kProbes / 2);
  if (least < span.fraction / 4)
    span.inflation = std::max(bias_score(rows, middle, least, degree, runtime) / kChanceScore, 1.0);
  for (double score = first; score > kPlainBias * span.inflation && kNarrowing * span.fraction > least;) {
    span.fraction *= kNarrowing;
    score = score_at(span.fraction);
  }
  if (first > kPlainBias * span.inflation && kNarrowing * span.fraction > least) span.fraction *= kNarrowing;
  return span;
}

}  // namespace cldrf::independence
