#include "smoothing/dose.hpp"

#include "base/sort.hpp"

namespace cldrf {
namespace {

constexpr Index kFewDoses = 12;
// A point mass holds this share of the rows, and this many times its neighbour's.
constexpr double kLeastMassAtEnd = 0.02, kMassOverNeighbour = 3;
// A shared dose has this many rows and this share of them.
constexpr double kLeastSharingRows = 5, kLeastSharingShare = 0.003;
constexpr Index kMostSharedDoses = 100;
constexpr double kDoseRankShare = 0.75, kCoarseRankShare = 0.5;
constexpr double kTaperTail = 0.01;

std::vector<double> masses_at_ends(const Distribution& doses, double row) {
  std::vector<double> masses;
  const Index last = count_of(doses.values()) - 1;
  for (const auto& [end, next] : {std::pair<Index, Index>{0, 1}, {last, last - 1}}) {
    if (doses.weight_of(end) > std::max({kLeastMassAtEnd * doses.weight(), kMassOverNeighbour * doses.weight_of(next),
                                         kLeastSharingRows * row}))
      masses.push_back(doses.values()[end]);
  }
  return masses;
}

std::vector<double> shared_doses(const Array& doses) {
  const Distribution counts(doses);
  Indices order = up_to(count_of(counts.values()));
  std::erase_if(order, [&](Index i) {
    return counts.weight_of(i) < std::max(kLeastSharingRows, kLeastSharingShare * doses.size());
  });
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return counts.weight_of(i); });
  std::vector<double> values;
  for (Index i = 0; i < std::min(count_of(order), kMostSharedDoses); ++i) values.push_back(counts.values()[order[i]]);
  return values;
}

// One, but zero at the jumps.
Basis outside(const Basis& jumps, Features& features) {
  if (jumps.factors.empty()) return {{{}}, {1}};
  Feature rest{.terms = joined({{}}, product_of(jumps).terms)};
  rest.weights = Vector::Constant(count_of(rest.terms), -1), rest.weights[0] = 1;
  features.push_back(std::move(rest));
  return {{{.slot = kDose, .feature = count_of(features) - 1}}, {1}};
}

}  // namespace

DoseBlocks::DoseBlocks(const Array& doses, const Array& weights, double rows, Features& features) {
  Observed dose({kDose}, doses, weights);
  line = dose.power(1);
  taper = Taper::between(dose.distribution().quantile(kTaperTail), dose.distribution().quantile(1 - kTaperTail));
  if (dose.distinct() > kFewDoses) {
    std::vector<double> masses = masses_at_ends(dose.distribution(), weights.square().sum() / weights.sum()),
                        shared = shared_doses(doses);
    std::erase_if(shared, [&](double value) { return place_of(value, masses) >= 0; });
    jumps_ = dose.indicators(FeatureKind::kJumps, masses, features);
    dose.ignore(masses);
    random_levels_ =
        product_of(dose.indicators(FeatureKind::kRandomLevels, shared, features), outside(jumps_, features));
    tied = dose.distinct() < doses.size();
    own_levels_ = masses;
    own_levels_.insert(own_levels_.end(), shared.begin(), shared.end());

    const Index size = std::clamp<Index>(std::pow(rows, 0.42), 6, rows > 1e5 ? 40 : 30);
    by_rank_ = dose.spline(size, kDoseRankShare, false, features);
    // An S is as likely as an arch, which a penalty on curvature alone would deny.
    for (Index k = 1; k < count_of(by_rank_.shapes); ++k)
      by_rank_.shapes[k] = shape_of_harmonic(std::max(k / 2.0, 1.0));
    by_value_ = {dose.power(2), dose.spline(0.7 * size, 0, false, features), dose.power(3)};
    coarse = dose.spline(std::max<Index>(0.3 * size, 3), kCoarseRankShare, false, features);
    for (const Factor& jump : jumps_.factors)
      coarse.factors.insert(coarse.factors.begin(), jump), coarse.shapes.insert(coarse.shapes.begin(), 1);
  } else {
    coarse = by_rank_ = dose.ramps(features);
  }
}

void DoseBlocks::add_to(PenalisedModel& fit) const {
  for (const Factor& jump : jumps_.factors) fit.add_free({jump});
  add_block(BlockKind::kRankBend, product_of(by_rank_), fit);
  for (const Basis& basis : by_value_) add_block(BlockKind::kDoseBend, product_of(basis), fit);
  add_block(BlockKind::kSharedDoses, random_levels_, fit);
}

double DoseBlocks::design_effect_of_ties(const Array& doses, Array residuals) const {
  for (const double dose : own_levels_) residuals = (doses == dose).select(0.0, residuals);
  double squares = 0, total = 0, dose = 0;
  for (const Index row : order_of(doses)) {
    if (std::exchange(dose, doses[row]) != doses[row]) squares += square(std::exchange(total, 0));
    total += residuals[row];
  }
  return std::max((squares + square(total)) / (residuals.square().sum() + 1e-200), 1.0);
}

}  // namespace cldrf
