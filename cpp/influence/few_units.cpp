#include "influence/few_units.hpp"

#include <utility>

namespace cldrf {
namespace {

constexpr std::array<Index, 7> kReferencePercents{1, 10, 25, 50, 75, 90, 99};
constexpr Index kReferenceContrasts = 1 + std::size(kReferencePercents);
constexpr double kOwnUnitRows = 0.5;  // a unit with this much membership is one of a cluster's own
constexpr double kLoneShare = 0.999;

// A row for each, in the curve's coefficients.
Matrix reference_contrasts(const Cluster& cluster) {
  Array doses = cluster.dose_percentiles;
  if (doses[0] == doses[doses.size() - 1]) doses[doses.size() - 1] += 1;
  const Matrix heights = cluster.curve.gradient(doses).leftCols(cluster.curve.coefficients.size());
  Matrix contrasts(kReferenceContrasts, heights.cols());
  contrasts.row(0) = transposed_times(heights, (doses - doses.mean()) / (doses - doses.mean()).square().sum());
  for (Index k = 1; k < kReferenceContrasts; ++k) contrasts.row(k) = heights.row(kReferencePercents[k - 1] - 1);
  return contrasts;
}

// A column for each reference contrast, in the outcome model's coefficients.
Matrix model_contrasts(const Estimate& estimate) {
  return product(reference_contrasts(estimate.cluster), estimate.averaging.by_model).transpose();
}

// Each second unit's share in the variance of a contrast, which stands for its leverage.
Array second_unit_shares(const Matrix* sums, Index contrast) {
  const Array variances = sums[FewUnits::kVariancesBySecondUnit].row(contrast);
  return variances / (variances.sum() + 1e-300);
}

// Bell and McCaffrey's, for a mean of units with these shares.
double freedom_of_shares(const Array& shares) {
  const Array pulls = shares.square() / (1 - shares.min(kLoneShare));
  return std::max(1 / (shares.square().sum() + square(pulls.sum()) - pulls.square().sum()), 1.0);
}

}  // namespace

Index FewUnits::sums_per_cluster() { return kOfLeverage + UnitLeverage::sums_for(kReferenceContrasts); }

FewUnits::FewUnits(const std::vector<Estimate>& estimates, const Sampling& sampling, const Table& table,
                   const Block& block, Matrix* sums)
    : sampling_(sampling), crossed_(table.id(kCrossedEffects)), block_(block) {
  for (const Estimate& estimate : estimates) {
    const double weight = estimate.cluster.size.weight;
    const OutcomeModel& model = estimate.cluster.model;
    clusters_.push_back({estimate,
                         Layout(estimate),
                         {estimate.curvature, weight, model_contrasts(estimate), sums + kOfLeverage},
                         sums,
                         model.coefficients - model.systematic()});
    sums += sums_per_cluster(), total_weight_ += weight;
  }
}

void FewUnits::load(Index c, const Equations& equations, const Strips& values, const Strip& membership) {
  OfCluster& cluster = clusters_[c];
  const Strip weight = block_[kWeight] * membership, working_weight = weight * equations.working_weight();
  cluster.memberships = membership;
  cluster.scores.assign(values.begin() + cluster.layout.outcome, values.begin() + cluster.layout.averages);
  for (Strip& score : cluster.scores) score *= weight;
  cluster.leverage.load(equations.terms(), columns_of(cluster.scores), working_weight, weight, block_.rows);
  combine(equations.terms(), cluster.random_levels.data(), cluster.levels);
  cluster.levels *= working_weight;
  for (Index row = 0; sampling_.two_way && row < block_.rows; ++row) {
    auto variances = column_for(block_[block_.slot_of_id(kSecondUnit)][row], kReferenceContrasts,
                                cluster.sums[kVariancesBySecondUnit]);
    for (Index k = 0; k < kReferenceContrasts; ++k) variances[k] += weight[row] * cluster.leverage.variances()[k][row];
  }
}

void FewUnits::add_random_levels(Index c, Strips& values) const {
  const OfCluster& cluster = clusters_[c];
  const Matrix& curvature = cluster.estimate.curvature;
  if (cluster.random_levels.isZero(0) || !(curvature(0, 0) > 0)) return;
  for (Index j = 0; j < curvature.rows(); ++j)
    values[cluster.layout.outcome + j] += curvature(j, 0) / curvature(0, 0) * cluster.levels;
}

void FewUnits::add(Index begin, Index end) {
  weight_ += block_[kWeight].segment(begin, end - begin).sum();
  for (OfCluster& cluster : clusters_) {
    cluster.leverage.add(begin, end);
    cluster.members += cluster.memberships.segment(begin, end - begin).sum();
  }
}

void FewUnits::close(std::vector<Strips>& totals, Strips& factors, Index place, double stratum) {
  const double among_all = 1 / std::sqrt(1 - std::min(std::exchange(weight_, 0) / total_weight_, kLoneShare));
  // A stratum's own factor stands for the correction that every unit would get if all were alike.
  const bool centred = sampling_.stratified() && sampling_.strata[static_cast<Index>(stratum)] > 1;
  const double left = centred ? 1 / std::sqrt(few_units_factor(sampling_.strata.sum())) : 1;
  for (Index c = 0; c < count_of(clusters_); ++c) {
    OfCluster& cluster = clusters_[c];
    const auto [factor, rest] = cluster.leverage.close(crossed_);
    factors[c][place] = left * factor;
    for (Index j = 0; j < rest.size(); ++j) totals[c][cluster.layout.outcome + j][place] += rest[j];
    column_for(stratum, 1, cluster.sums[kOwnUnits])[0] += std::exchange(cluster.members, 0) >= kOwnUnitRows;
  }
  factors.back()[place] = left * among_all;
}

void FewUnits::finish() {
  for (OfCluster& cluster : clusters_) cluster.leverage.finish();
}

Freedom freedom_of(const Estimate& estimate, const std::string& name, const Sampling& sampling, const Matrix* sums) {
  const Array own = sums[FewUnits::kOwnUnits].row(0);
  Freedom freedom{std::lround(own.sum()), UnitLeverage::freedom(sums + FewUnits::kOfLeverage, kReferenceContrasts)};
  if (freedom.units < 2) {
    throw InputError("There is only one unit in " + name +
                     ", and an interval needs several units. Merge it with others, or give smaller units.");
  }
  if (freedom.degrees[0] == 0 || (sampling.two_way && second_unit_shares(sums, 0).maxCoeff() > kLoneShare)) {
    throw InputError("In " + name +
                     ", the effect of the dose cannot be told from one unit's own noise. An interval needs several "
                     "units that differ in dose from the rest, and more units than covariates that describe them.");
  }

  double most = own.sum() - 1, within_strata = 0;
  for (Index h = 0; h < std::min(own.size(), sampling.strata.size()); ++h)
    within_strata += std::min(own[h], std::max(sampling.strata[h] - 1, 1.0));
  if (sampling.stratified()) most = std::min(most, within_strata);
  for (Index k = 0; k < kReferenceContrasts; ++k) {
    double& degrees = freedom.degrees[k] = std::clamp(freedom.degrees[k], 1.0, most);
    if (sampling.two_way) degrees = std::min(degrees, freedom_of_shares(second_unit_shares(sums, k)));
  }

  const Matrix contrasts = model_contrasts(estimate);
  Matrix solved = product(Cholesky(estimate.curvature).inverse(), contrasts);
  for (Index k = 0; k < kReferenceContrasts; ++k)
    solved.col(k) /= std::sqrt(solved.col(k).dot(contrasts.col(k)) + 1e-300);
  freedom.likeness = product(estimate.averaging.by_model, solved).transpose();
  return freedom;
}

Vector second_unit_factors(const Matrix* sums) { return (1 - second_unit_shares(sums, 0)).rsqrt(); }

}  // namespace cldrf
