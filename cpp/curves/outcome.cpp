#include "curves/outcome.hpp"

#include <deque>
#include "algebra/least_squares.hpp"
#include "curves/averaging.hpp"
#include "curves/counterfactual.hpp"
#include "curves/support.hpp"

namespace cldrf {
namespace {

constexpr Index kExpectedKnots = 9;
constexpr double kKnotReach = 2.6;      // deviations either side
constexpr double kLeastSampled = 1e-3;  // membership
constexpr double kWild = 30;            // deviations of a covariate
constexpr double kLeastOwnRows = 100;   // in the sample, for a cluster to choose its own bases

Standardisation expected_dose(const Matrix& gram, const DoseModel& model) {
  const Index size = model.coefficients.size();
  const Vector products = product(gram.topLeftCorner(size, size), model.coefficients) / gram(0, 0);
  return {products[0], std::sqrt(std::max(products.dot(model.coefficients) - square(products[0]), 0.0))};
}

// Each cluster's rows in the sample, weighted by membership.
std::vector<Subsample> members_of(const Subsample& sample, const Assignment& assignment) {
  if (assignment.clusters() == 1) return {sample};
  Eigen::ArrayXXd shares(sample.count(), assignment.clusters());
  Blocks blocks = sample.blocks();
  for (Memberships memberships(assignment, blocks.block()); blocks.next();) {
    const Strips& strips = memberships.update();
    for (Index c = 0; c < shares.cols(); ++c) blocks.store(strips[c], &shares(0, c));
  }
  // The fit to all rows sees slighter members too. A wild one would swamp terms that were scaled without it.
  Array least = Array::Constant(sample.count(), kLeastSampled);
  for (Index j = 0; j < count_of(sample.scaling.covariates); ++j)
    least = (sample.column(kCovariates + j).abs() > kWild).select(kLeastMembership, least);
  std::vector<Subsample> members;
  for (Index c = 0; c < shares.cols(); ++c) {
    Indices rows = up_to(sample.count());
    std::erase_if(rows, [&](Index row) { return shares(row, c) < least[row]; });
    const Subsample own{gather(sample.table, rows), sample.scaling, sample.runtime};
    Array weight = own.column(kWeight);
    for (Index i = 0; i < weight.size(); ++i) weight[i] *= shares(rows[i], c);
    members.push_back(reweighted(own, weight));
  }
  return members;
}

Array linear_expected_dose(const Subsample& sample, const DoseModel& model) {
  Array expected = Array::Zero(sample.count());
  for (Index j = 1; j < model.coefficients.size(); ++j)
    expected += model.coefficients[j] * sample.column(kCovariates + j - 1);
  return expected;
}

// Under fixed effects, a dose is like a row's own if the rows of its level had it.
Array mean_dose_of_levels(const Subsample& sample) {
  const std::int32_t* codes = sample.table.id(sample.table.id(kNestedEffect) ? kNestedEffect : kCrossedEffects);
  Array doses = sample.column(kDose), totals = Array::Zero(*std::max_element(codes, codes + sample.count()) + 1),
        counts = totals;
  for (Index row = 0; row < doses.size(); ++row) totals[codes[row]] += doses[row], ++counts[codes[row]];
  for (Index row = 0; row < doses.size(); ++row) doses[row] = totals[codes[row]] / counts[codes[row]];
  return doses;
}

// The terms that cost little to build.
void add_outline(const PenalisedFit& fit, double weight, Estimate& estimate) {
  const OutcomeModel& model = fit.model;
  Indices kept;
  estimate.outline = {.features = model.features, .link = model.link};
  for (Index j = 0; j < count_of(model.terms); ++j) {
    const Index feature = model.terms[j].first.feature;
    const bool discrete = feature >= 0 && model.terms[j].of_dose_alone() && !model.is_noise(model.terms[j]) &&
                          model.features[feature].values.size() > 0;
    if (discrete || (feature < 0 && fit.ridge[j] == 0))
      kept.push_back(j), estimate.outline.terms.push_back(model.terms[j]);
  }
  drop_unused(estimate.outline.features, estimate.outline.terms);
  kept.push_back(count_of(model.terms));
  const Matrix gram = submatrix(fit.gram, kept);
  const Regression alone = regress(gram);
  estimate.outline.coefficients = alone.coefficients;
  estimate.outline_squares = gram.diagonal().head(gram.rows() - 1) * weight / gram(0, 0);
  const double unexplained = alone.squares - regress(fit.gram).squares;
  estimate.outline_noise =
      std::sqrt((fit.noise * gram(0, 0) + std::max(unexplained, 0.0) * gram(0, 0) / weight) / weight);
}

// Returns the sums of the last pass.
Sums settle_all(std::vector<PenalisedFit>& fits, OutcomePass pass, const Rows& rows, const Subsample& sample) {
  for (PenalisedFit& fit : fits) fit.restart(sample.table, true);
  Sums sums;
  while (!std::ranges::all_of(fits, &PenalisedFit::done)) {
    pass.steps.clear();
    for (const PenalisedFit& fit : fits) pass.steps.push_back(fit.step());
    sums = rows.sum(pass);
    sample.runtime.parallel_for(count_of(fits), [&](Index c) {
      if (!fits[c].done()) fits[c].update(&sums[c * OutcomePass::kSums]);
    });
  }
  return sums;
}

}  // namespace

// A histogram's bin may hold other doses beside one at which the curve jumps or turns, and its mean is then a little
// off.
Vector percentiles_of(const Distribution& doses, const Features& features) {
  Vector percentiles(99);
  for (Index i = 0; i < percentiles.size(); ++i) {
    double& dose = percentiles[i] = doses.quantile((i + 1) / 100.0);
    for (const Feature& feature : features) {
      if (feature.kind != FeatureKind::kJumps && feature.kind != FeatureKind::kRamps) continue;
      Index nearest;
      const double gap = (feature.values.array() - dose).abs().minCoeff(&nearest);
      if (gap < 1e-4 * (doses.quantile(0.99) - doses.quantile(0.01))) dose = feature.values[nearest];
    }
  }
  return percentiles;
}

MomentBins span_expected_dose(const Matrix& gram, double rows, Curve& curve) {
  const Standardisation expected = expected_dose(gram, curve.dose);
  const double reach = kKnotReach * std::max(expected.scale, 0.01 * curve.dose.resolution());
  curve.expected_knots = Vector::LinSpaced(kExpectedKnots, expected.centre - reach, expected.centre + reach);
  return MomentBins::covering(expected.centre, expected.scale, rows, curve.dose.resolution());
}

Sums OutcomePass::sum(Blocks& blocks) const {
  Sums sums(kSums * steps.size());
  std::deque<Counterfactuals> columns;
  std::deque<WorkingSums> working;
  bool noting = std::ranges::any_of(steps, &WorkingStep::reads_twice);
  const auto add = [&](Index c, Block& block) {
    const Strip weight = block[kWeight] * block[kShare];
    if (steps[c].model.uses(kGps)) apply(doses[c], block);
    const Columns& terms = steps[c].with_columns ? columns[c].build() : columns[c].columns();
    if (noting) return working[c].note(terms, block, weight);
    working[c].add(terms, block, weight);
    if (steps[c].solves_effects()) return;
    combine(dose_design(block), doses[c].coefficients.data(), block[kExpected]);
    add_cross(columns[c].multipliers(), {&ones()}, weight, block.rows, sums[c * kSums + kMultipliers]);
    bins[c].add(block[kExpected], weight, block.rows, sums[c * kSums + kBins]);
  };
  Members members(assignment, blocks, add, with_effect_slots({kUnit}, blocks.block()));
  for (Index c = 0; c < count_of(steps); ++c) {
    working.emplace_back(steps[c], outcome, members.block(c), &sums[c * kSums]);
    sums[c * kSums + kMultipliers].setZero(
        count_of(columns.emplace_back(steps[c].model, members.block(c)).multipliers()), 1);
    sums[c * kSums + kBins] = bins[c].empty();
  }
  if (noting) members.read_all(), blocks.rewind(), noting = false;
  members.read_all(!by_unit());
  for (WorkingSums& each : working) each.finish();
  return sums;
}

std::vector<Estimate> fit_outcomes(const Rows& rows, const Subsample& sample, const Assignment& assignment,
                                   const std::vector<ClusterMoments>& moments, const std::vector<DoseModel>& doses,
                                   const Specification& specification, const std::optional<Rows>& pilot) {
  const Index count = count_of(moments);
  const std::vector<Subsample> members = members_of(sample, assignment);
  const bool sampled = sample.count() < rows.source.count();
  const bool independent = !sample.table.units && !sample.table.has_fixed_effects();
  std::vector<PenalisedFit> fits(count);
  std::vector<Estimate> estimates(count);
  sample.runtime.parallel_for(count, [&](Index c) {
    const double seen = members[c].weight();
    const bool own = members[c].count() >= (sampled ? kLeastOwnRows : 1);
    const double growth = sampled ? std::max(moments[c].size.weight / (own ? seen : sample.weight()), 1.0) : 1;
    Surface surface = choose_surface(own ? members[c] : sample, growth, specification, doses[c]);
    fits[c] = std::move(surface.fit);
    if (own && independent && !fits[c].priors.blocks.empty()) fits[c].thin(growth);
    fits[c].rows_per_weight = moments[c].size.effective / moments[c].size.weight;

    Cluster& cluster = estimates[c].cluster;
    cluster.size = moments[c].size;
    cluster.dose_percentiles = percentiles_of(moments[c].doses, fits[c].model.features);
    if (!own) return;
    const Array expected = sample.table.has_fixed_effects()   ? mean_dose_of_levels(members[c])
                           : surface.expected_dose.size() > 0 ? surface.expected_dose
                                                              : linear_expected_dose(members[c], doses[c]);
    const bool own_levels = std::ranges::any_of(
        fits[c].model.features, [](const Feature& feature) { return feature.kind == FeatureKind::kRamps; });
    cluster.unsupported =
        unsupported_doses(members[c], expected, cluster.dose_percentiles[0], cluster.dose_percentiles[98], own_levels);
  });

  OutcomePass pass;
  pass.assignment = assignment;
  pass.doses = doses;
  pass.outcome = rows.scaling.outcome;
  for (Index c = 0; c < count; ++c) {
    estimates[c].cluster.curve = {.dose = doses[c]};
    pass.bins.push_back(span_expected_dose(moments[c].gram, moments[c].size.rows, estimates[c].cluster.curve));
  }
  if (pilot && std::ranges::any_of(fits, &PenalisedFit::thinned)) {
    std::vector<PenalisedFit> trials = fits;
    const double growth = static_cast<double>(rows.source.count()) / pilot->source.count();
    for (PenalisedFit& trial : trials) trial.thin(1);  // which takes every row
    settle_all(trials, pass, *pilot, sample);
    for (Index c = 0; c < count; ++c) fits[c].start_from(std::move(trials[c]), growth);
  }
  const Sums sums = settle_all(fits, pass, rows, sample);

  for (Index c = 0; c < count; ++c) {
    const PenalisedFit& fit = fits[c];
    const Matrix* own = &sums[c * OutcomePass::kSums];
    Estimate& estimate = estimates[c];
    estimate.cluster.model = fit.model;
    estimate.cluster.noise = std::sqrt(fit.noise);
    estimate.cluster.curve.expected = pass.bins[c].quadrature(own[OutcomePass::kBins]);
    estimate.taper = fit.taper;
    estimate.curvature = fit.gram.topLeftCorner(fit.ridge.size(), fit.ridge.size());
    estimate.curvature.diagonal() += fit.ridge;
    estimate.ridge = fit.ridge, estimate.shrinkage = fit.shrinkage;
    if (fit.effects) estimate.absorption = fit.effects->request();
    if (sampled && independent) add_outline(fit, moments[c].size.weight, estimate);
    if (specification.link == Link::kIdentity)
      average_linearly(own[OutcomePass::kMultipliers] / own[OutcomePass::kMultipliers](0), estimate);
  }
  if (specification.link != Link::kIdentity) average_through_link(rows, assignment, moments, estimates);
  return estimates;
}

}  // namespace cldrf
