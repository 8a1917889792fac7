#include "influence/covariance.hpp"

#include "algebra/least_squares.hpp"
#include "influence/equations.hpp"
#include "influence/pass.hpp"
#include "rows/lottery.hpp"
#include "rows/meat.hpp"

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

// The meat of two clusters, once each row's equations carry its pull on the mixture and so on all memberships.
Matrix meat_of(const InfluencePass& pass, const Sums& sums, const std::vector<Matrix>& through_mixture, Index a,
               Index b) {
  Matrix meat = a == b ? symmetric(sums[pass.meat(a, a)]) : sums[pass.meat(a, b)];
  if (through_mixture[a].size() == 0) return meat;
  const Index scores = pass.parts() - 1;
  const Matrix with_scores =
      sums[pass.meat(scores, a)].transpose() + product(through_mixture[a], symmetric(sums[pass.meat(scores, scores)]));
  return meat + product(through_mixture[a], sums[pass.meat(scores, b)]) +
         product(with_scores, through_mixture[b].transpose());
}

}  // namespace

Covariance covariance_of(const Rows& rows, const Assignment& assignment, const std::vector<Estimate>& estimates,
                         bool with_units) {
  InfluencePass pass;
  pass.assignment = assignment;
  pass.estimates = estimates;
  pass.outcome = rows.scaling.outcome;
  pass.with_units = with_units;
  pass.thinned = !with_units && !estimates[0].absorption && rows.source.count() > kUnthinnedRows;
  const Sums sums = rows.sum(pass);

  const Index clusters = count_of(estimates);
  const Matrix inverse_information = Cholesky(assignment.information).inverse();
  std::vector<Matrix> breads, through_mixture, profile_bounds;
  for (Index c = 0; c < clusters; ++c) {
    breads.push_back(bread_of(estimates[c], sums[pass.cluster_sum(c, InfluencePass::kByDose)]));
    const Matrix& by_mixture = sums[pass.cluster_sum(c, InfluencePass::kByMixture)];
    through_mixture.push_back(by_mixture.size() > 0 ? product(by_mixture, inverse_information) : Matrix());
    profile_bounds.push_back(shifts_at_bounds(estimates[c], sums[pass.cluster_sum(c, InfluencePass::kByBounds)]));
  }

  Covariance covariance{.curves = std::vector<Matrix>(clusters * clusters),
                        .units = static_cast<Index>(sums[pass.unit_count()](0))};
  if (with_units && covariance.units < 2)
    throw InputError("correlated_within has one value in all rows. It needs several units.");
  const double few_units = few_units_factor(covariance.units);
  for (Index a = 0; a < clusters; ++a) {
    for (Index b = 0; b <= a; ++b) {
      if (sums[pass.meat(a, b)].size() == 0) continue;
      Matrix meat = few_units * meat_of(pass, sums, through_mixture, a, b);
      if (profile_bounds[a].size() > 0) meat += product(profile_bounds[a], profile_bounds[b].transpose());
      const Vector& shrinkage = estimates[a].shrinkage;
      if (a == b) meat.diagonal().segment(Layout(estimates[a]).outcome, shrinkage.size()) += shrinkage;
      const Matrix joint = product(product(breads[a], meat), breads[b].transpose());
      Matrix& curves = covariance.curves[a * clusters + b];
      curves =
          joint.bottomRightCorner(estimates[a].cluster.curve.coordinates(), estimates[b].cluster.curve.coordinates());
      if (a != b) continue;
      covariance.coefficients.push_back(
          joint.topLeftCorner(joint.rows() - curves.rows(), joint.rows() - curves.rows()));
    }
  }
  return covariance;
}

}  // namespace cldrf
