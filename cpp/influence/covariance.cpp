#include "influence/covariance.hpp"

#include "algebra/least_squares.hpp"
#include "influence/few_units.hpp"
#include "influence/pass.hpp"
#include "rows/lottery.hpp"

namespace cldrf {
namespace {

constexpr double kBoundsInErrors = 1.5;  // so a 95% interval reaches a little past each extreme

// Turns sums of a cluster's equations into changes of its dose coefficients, log spread and outcome coefficients,
// followed by changes of its curve's coordinates.
Matrix bread_of(const Estimate& estimate, const Matrix& by_dose) {
  const Cluster& cluster = estimate.cluster;
  const Layout at(estimate);
  const Index terms = cluster.model.coefficients.size(), averages = cluster.curve.coefficients.size(),
              expected_knots = at.size - at.expected_knots;
  Matrix bread = Matrix::Zero(at.averages + cluster.curve.coordinates(), at.size);
  bread.topLeftCorner(at.outcome, at.outcome) = Cholesky(-by_dose.topRows(at.outcome)).inverse();
  const Matrix after_dose = Matrix::Identity(at.size, at.size) + product(by_dose, bread.topRows(at.outcome));
  bread.middleRows(at.outcome, terms) =
      product(Cholesky(estimate.curvature).inverse(), after_dose.middleRows(at.outcome, terms));
  bread.middleRows(at.averages, averages) =
      product(estimate.averaging.by_model, bread.middleRows(at.outcome, terms)) +
      product(estimate.averaging.by_averages, after_dose.middleRows(at.averages, at.expected_knots - at.averages)) /
          cluster.size.weight;
  bread.middleRows(at.averages + averages, expected_knots) =
      after_dose.bottomRows(expected_knots) / cluster.size.weight;
  bread.bottomRows(1) = bread.row(at.spread);
  return bread;
}

// For each pair of profile bounds, the change in a cluster's equations at whichever extreme changes them more.
Matrix shifts_at_bounds(const Estimate& estimate, const Matrix& by_bounds) {
  const Cluster& cluster = estimate.cluster;
  Matrix profile_bounds(by_bounds.rows(), by_bounds.cols() / 2);
  const Index level = Layout(estimate).outcome;
  const auto change = [&](Index extreme) -> Vector {
    const double gained = by_bounds.col(extreme).tail(cluster.curve.expected_knots.size()).sum() / cluster.size.weight;
    return by_bounds.col(extreme) / (std::max(1 + gained, 0.05) * kBoundsInErrors);
  };
  for (Index j = 0; j < profile_bounds.cols(); ++j) {
    const Vector low = change(2 * j), high = change(2 * j + 1);
    profile_bounds.col(j) = std::abs(low[level]) > std::abs(high[level]) ? -low : high;
  }
  return profile_bounds;
}

Matrix sandwich(const Matrix& left, const Matrix& meat, const Matrix& right) {
  return product(product(left, meat), right.transpose());
}

// From the meat to the covariance.
struct Bread {
  Bread(const InfluencePass& pass, const Sums& sums) : estimates(pass.estimates) {
    const Matrix inverse_information = Cholesky(pass.assignment.information).inverse();
    for (Index c = 0; c < count_of(estimates); ++c) {
      breads.push_back(bread_of(estimates[c], sums[pass.cluster_sum(c, InfluencePass::kByDose)]));
      const Matrix& by_mixture = sums[pass.cluster_sum(c, InfluencePass::kByMixture)];
      through_mixture.push_back(by_mixture.size() > 0 ? product(by_mixture, inverse_information) : Matrix());
      profile_bounds.push_back(shifts_at_bounds(estimates[c], sums[pass.cluster_sum(c, InfluencePass::kByBounds)]));
      for (Index b = 0; b < count_of(estimates); ++b)
        dependent.push_back(sums[pass.meat() + c * pass.parts() + b].size() > 0);
    }
  }

  // The meat of two clusters, once each row's equations carry its pull on the mixture and so on all memberships.
  Matrix carried(const WholeMeat& meat, Index a, Index b) const {
    if (through_mixture[a].size() == 0) return meat.between(a, b);
    const Index scores = count_of(estimates);
    const Matrix with_scores = meat.between(a, scores) + product(through_mixture[a], meat.between(scores, scores));
    return meat.between(a, b) + product(through_mixture[a], meat.between(scores, b)) +
           product(with_scores, through_mixture[b].transpose());
  }

  Matrix curves_bread(Index c) const { return breads[c].bottomRows(estimates[c].cluster.curve.coordinates()); }

  // The dose model rests on its own equations alone, and the outcome model on no average.
  Matrix coefficients_covariance(Index c, const Matrix& meat) const {
    const Layout at(estimates[c]);
    const Index dose = at.outcome, both = at.averages, terms = both - dose;
    const Matrix of_dose = breads[c].topLeftCorner(dose, dose), of_outcome = breads[c].block(dose, 0, terms, both);
    const Matrix half = product(of_outcome, meat.topLeftCorner(both, both));
    Matrix lower(both, both);
    lower.topLeftCorner(dose, dose) = sandwich(of_dose, meat.topLeftCorner(dose, dose), of_dose);
    lower.bottomLeftCorner(terms, dose) = product(half.leftCols(dose), of_dose.transpose());
    lower.bottomRightCorner(terms, terms) = product(half, of_outcome.transpose());
    return symmetric(std::move(lower));
  }

  // `with_bias` adds that of the smoothing and of the point masses.
  Variances around(const WholeMeat& whole, bool with_bias) const {
    const Index clusters = count_of(estimates);
    Variances variances{.curves = std::vector<Matrix>(clusters * clusters)};
    for (Index a = 0; a < clusters; ++a) {
      for (Index b = 0; b <= a; ++b) {
        if (!dependent[a * clusters + b]) continue;
        Matrix meat = carried(whole, a, b);
        if (with_bias && profile_bounds[a].size() > 0)
          meat += product(profile_bounds[a], profile_bounds[b].transpose());
        const Vector& shrinkage = estimates[a].shrinkage;
        if (with_bias && a == b) meat.diagonal().segment(Layout(estimates[a]).outcome, shrinkage.size()) += shrinkage;
        variances.curves[a * clusters + b] = sandwich(curves_bread(a), meat, curves_bread(b));
        if (a != b) continue;
        variances.coefficients.push_back(coefficients_covariance(a, meat));
      }
    }
    return variances;
  }

  const std::vector<Estimate>& estimates;
  std::vector<Matrix> breads, through_mixture, profile_bounds;
  std::vector<bool> dependent;  // each pair of clusters
};

// The second units' meat less the cells', which the first units have counted already. It is laid out like `meat`.
WholeMeat second_way_meat(const InfluencePass& pass, const Sums& sums, WholeMeat meat) {
  Matrix totals = sums[pass.meat() + Meat::place(Meat::kBySecondUnit, pass.parts())];
  for (Index c = 0; c < count_of(pass.estimates); ++c) {
    const Vector factors = second_unit_factors(&sums[pass.few_units(c)]);
    for (Index unit = 0; unit < std::min(factors.size(), totals.cols()); ++unit)
      totals.col(unit).segment(meat.starts[c], meat.starts[c + 1] - meat.starts[c]) *= factors[unit];
  }
  Matrix lower = -sums[pass.meat() + Meat::place(Meat::kOfCells, pass.parts())];
  add_crossproduct(totals.transpose(), lower);
  meat.matrix = symmetric(std::move(lower));
  return meat;
}

}  // namespace

// A fit with no penalty has few terms, and users compare it with other software, so it stays exact for longer.
static Index unthinned_rows(const std::vector<Estimate>& estimates) {
  const auto is_penalised = [](const Estimate& estimate) { return estimate.ridge.any(); };
  return std::ranges::any_of(estimates, is_penalised) ? kUnthinnedRows : 100000;
}

Covariance covariance_of(const Rows& rows, const Assignment& assignment, const std::vector<Estimate>& estimates,
                         const std::vector<std::string>& names, const Sampling& sampling) {
  InfluencePass pass;
  pass.assignment = assignment;
  pass.estimates = estimates;
  pass.outcome = rows.scaling.outcome;
  pass.sampling = sampling;
  pass.thinned = !sampling.with_units && !sampling.stratified() && !estimates[0].absorption &&
                 rows.source.count() > unthinned_rows(estimates);
  const Sums sums = rows.sum(pass);

  WholeMeat meat(&sums[pass.meat()], pass.parts());
  if (sampling.stratified()) centre_within_strata(&sums[pass.meat()], sampling, meat);
  const Bread bread(pass, sums);
  Covariance covariance{bread.around(meat, true)};
  covariance.strata = (sampling.strata.array() > 0).count();
  covariance.lonely_strata = (sampling.strata.array() == 1).count();
  if (!sampling.with_units) return covariance;

  covariance.units = static_cast<Index>(sums[pass.meat() + Meat::place(Meat::kUnits, pass.parts())](0));
  for (Index c = 0; c < count_of(estimates); ++c)
    covariance.freedom.push_back(freedom_of(estimates[c], names[c], sampling, &sums[pass.few_units(c)]));
  if (sampling.two_way) covariance.second_way = bread.around(second_way_meat(pass, sums, std::move(meat)), false);
  return covariance;
}

}  // namespace cldrf
