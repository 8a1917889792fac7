#include "curves/averaging.hpp"

#include <deque>
#include "algebra/least_squares.hpp"
#include "curves/counterfactual.hpp"
#include "smoothing/basis.hpp"

namespace cldrf {
namespace {

constexpr Index kNodes = 61;
constexpr double kNodeRankShare = 0.6, kNodeMargin = 0.125;  // the second on that scale, beyond the doses

void set_basis(const std::vector<BasisFunction>& basis, Features features, Curve& curve) {
  Terms terms;
  for (const BasisFunction& function : basis) terms.push_back({function.dose});
  drop_unused(features, terms);
  curve.features = std::move(features);
  curve.basis = basis;
  for (Index j = 0; j < count_of(basis); ++j) curve.basis[j].dose = terms[j].first;
}

// Evenly spaced on a rank scale, which is inverted by bisection.
Vector nodes_for(const Distribution& doses) {
  const RankScale scale = rank_scale(doses, kNodeRankShare);
  const Strip wanted = Strip::LinSpaced(0, kBlockRows - 1) * ((1 + 2 * kNodeMargin) / (kNodes - 1)) - kNodeMargin;
  const double reach = 2 / scale.slope;
  Strip nodes = Strip::Constant(doses.quantile(0.5)), reached = Strip::Zero();
  for (double step = reach; step > 1e-15 * reach; step /= 2) {
    scale.apply(nodes, reached, kNodes);
    nodes += (reached < wanted).select(Strip::Constant(step), -step);
  }
  return nodes.head(kNodes);
}

// Lays out a tabulated curve, and returns as many doses as it has coefficients. It keeps the model's jumps, and with a
// few doses it is straight between them.
Vector tabulate(const OutcomeModel& model, const Distribution& doses, Curve& curve) {
  Features features;
  std::vector<BasisFunction> basis;
  std::vector<double> listed;
  for (Feature feature : model.features) {
    const bool ramps = feature.kind == FeatureKind::kRamps;
    if (!ramps && feature.kind != FeatureKind::kJumps) continue;
    if (ramps) basis.emplace_back(), feature.trends = {};
    for (Index k = ramps; k < feature.values.size(); ++k)
      basis.push_back({{.slot = kDose, .feature = count_of(features), .column = k - ramps}});
    listed.insert(listed.end(), feature.values.begin(), feature.values.end());
    features.push_back(std::move(feature));
  }
  if (features.empty() || features[0].kind == FeatureKind::kJumps) curve.nodes = nodes_for(doses);
  for (double& node : curve.nodes) {
    for (const double jump : listed) node += std::abs(node - jump) < 2 * kSameValue ? 4 * kSameValue : 0;
  }
  listed.insert(listed.begin(), curve.nodes.begin(), curve.nodes.end());
  set_basis(basis, std::move(features), curve);
  curve.link = model.link;
  curve.coefficients.setZero(count_of(listed));
  return Vector::Map(listed.data(), count_of(listed));
}

void finish_table(const Matrix& sums, Estimate& estimate) {
  Cluster& cluster = estimate.cluster;
  Averaging& averaging = estimate.averaging;
  const Index count = averaging.doses.size();
  const Block unread{.strips = zero_strips(kCovariates + cluster.curve.dose.coefficients.size())};
  const Counterfactuals model(cluster.model, unread, averaging.doses);
  const Split& split = model.split();

  averaging.averages = sums.row(0) / cluster.size.weight;
  Matrix by_model = Matrix::Zero(count, count_of(cluster.model.terms));
  for (Index j = 0; j < by_model.cols(); ++j) {
    const Index function = split.function_of[j];
    if (function == Split::kNone) continue;
    const Index power = split.basis[function].gps_power, row = power > 0 ? power : kGpsPowers + split.multiplier_of[j];
    by_model.col(j) =
        model.basis_at_doses().col(function).cwiseProduct(sums.row(row).transpose()) / cluster.size.weight;
  }
  const Matrix design = cluster.curve.gradient(averaging.doses).leftCols(count);
  averaging.by_averages = product(Cholesky(product(design.transpose(), design)).inverse(), design.transpose());
  for (Index i = 0; i < count; ++i) {
    const auto [value, slope] = link_of(cluster.model.link, averaging.averages[i]);
    cluster.curve.coefficients += value * averaging.by_averages.col(i);
    averaging.by_averages.col(i) /= slope;
  }
  averaging.by_model = product(averaging.by_averages, by_model);
}

}  // namespace

void average_linearly(const Vector& multipliers, Estimate& estimate) {
  const OutcomeModel& model = estimate.cluster.model;
  Curve& curve = estimate.cluster.curve;
  Averaging& averaging = estimate.averaging;
  const Split split(model);
  set_basis(split.basis, model.features, curve);
  averaging.by_model.setZero(count_of(split.basis), count_of(model.terms));
  for (Index j = 0; j < count_of(model.terms); ++j) {
    if (split.function_of[j] != Split::kNone)
      averaging.by_model(split.function_of[j], j) = multipliers[split.multiplier_of[j]];
  }
  curve.coefficients = product(averaging.by_model, model.coefficients);
  averaging.averages.resize(count_of(split.varying));
  averaging.by_averages.setZero(count_of(split.basis), count_of(split.varying));
  for (Index j = 0; j < count_of(split.varying); ++j) {
    averaging.averages[j] = curve.coefficients[split.varying[j]];
    averaging.by_averages(split.varying[j], j) = 1;
  }
}

Sums AveragePass::sum(Blocks& blocks) const {
  Sums sums;
  std::deque<Counterfactuals> rows;
  Strips slopes;
  Members members(assignment, blocks, [&](Index c, Block& block) {
    const Strip weight = block[kWeight] * block[kShare];
    const bool with_gps = models[c].uses(kGps);
    if (with_gps) apply(dose_models[c], block);
    rows[c].build();
    rows[c].totals();
    slopes.resize(doses[c].size());
    Strip mean, gps;
    for (Index i = 0; i < doses[c].size(); ++i) {
      rows[c].means(i, dose_models[c], mean, slopes[i], gps);
      sums[c](0, i) += (weight * mean).sum();
      if (with_gps) mean = weight * slopes[i];
      for (Index power = 1; with_gps && power < kGpsPowers; ++power) sums[c](power, i) += (mean *= gps).sum();
    }
    add_cross(rows[c].multipliers(), columns_of(slopes), weight, block.rows,
              sums[c].bottomRows(sums[c].rows() - kGpsPowers));
  });
  for (Index c = 0; c < count_of(models); ++c)
    sums.push_back(
        Matrix::Zero(kGpsPowers + count_of(rows.emplace_back(models[c], members.block(c), doses[c]).multipliers()),
                     doses[c].size()));
  members.read_all();
  return sums;
}

void average_through_link(const Rows& rows, const Assignment& assignment, const std::vector<ClusterMoments>& moments,
                          std::vector<Estimate>& estimates) {
  AveragePass pass;
  pass.assignment = assignment;
  for (Index c = 0; c < count_of(estimates); ++c) {
    Cluster& cluster = estimates[c].cluster;
    pass.dose_models.push_back(cluster.curve.dose);
    pass.models.push_back(cluster.model);
    pass.doses.push_back(estimates[c].averaging.doses = tabulate(cluster.model, moments[c].doses, cluster.curve));
  }
  const Sums sums = rows.sum(pass);
  for (Index c = 0; c < count_of(estimates); ++c) finish_table(sums[c], estimates[c]);
}

}  // namespace cldrf
