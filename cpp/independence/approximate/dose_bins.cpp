#include "independence/approximate/dose_bins.hpp"

#include <numbers>

#include "algebra/dense.hpp"
#include "independence/distances.hpp"

namespace cldrf::independence {
namespace {

constexpr double kNarrowestGap = 1e-6;
constexpr double kWidestBins = 12;  // deviations, for all together near the mean

// At quantiles that crowd towards the tails, and across any wide gap. Equal doses stay together.
Indices bin_starts(const Array& dose, const Array& shares, double wanted) {
  Indices starts;
  double below = 0, last_rank = -1;
  for (Index begin = 0, end = 0; begin < dose.size(); begin = end) {
    double tied = 0;
    for (; end < dose.size() && dose(end) == dose(begin); ++end) tied += shares(end);
    const double rank =
        std::floor(wanted * 2 / std::numbers::pi * std::asin(std::sqrt(std::min(below + tied / 2, 1.0))));
    const double widest = kWidestBins / wanted * (1 + std::abs(dose(begin)) / 2);
    if (rank > last_rank || dose(begin) - dose(starts.back()) > widest) starts.push_back(begin);
    below += tied;
    last_rank = rank;
  }
  starts.push_back(dose.size());
  return starts;
}

}  // namespace

DoseBins::DoseBins(const Programme& programme, double wanted) : covariate_share(programme.covariate_share()) {
  const Array mass = programme.mass / programme.mass.sum();
  starts = bin_starts(programme.dose, mass, wanted);
  shares.resize(count_of(starts) - 1);
  links.setZero(size() + 1);
  double last_centre = 0;
  for (Index k = 0; k < size(); ++k) {
    const Array own = mass.segment(starts[k], starts[k + 1] - starts[k]),
                doses = programme.dose.segment(starts[k], own.size());
    shares[k] = own.sum();
    const double centre = (own * doses).sum() / shares[k];
    if (k > 0) links[k] = 1 / (2 * std::max(centre - last_centre, kNarrowestGap));
    last_centre = centre;
    mean_missed += (own * mean_distances(doses, own)).sum();
  }
  mean_diagonal = (mass * mean_distances(programme.dose, mass)).sum();
}

Matrix DoseBins::times_precision(const Matrix& values) const {
  const Index gaps = size() - 1;
  const Matrix differences = (values.rightCols(gaps) - values.leftCols(gaps)) * links.segment(1, gaps).asDiagonal();
  Matrix result = product(times(values, shares) / covariate_share, shares.transpose());
  result.rightCols(gaps) += differences;
  result.leftCols(gaps) -= differences;
  return result;
}

}  // namespace cldrf::independence
