#include "diagnostics/penalised.hpp"

#include "analysis/prepare.hpp"
#include "pipeline/stages.hpp"

namespace cldrf {
namespace {

// At a given dose, the terms that are noise are left out.
Matrix design_at(const Subsample& rows, const Cluster& cluster, std::optional<double> dose) {
  const OutcomeModel& model = cluster.model;
  Matrix design = Matrix::Zero(rows.count(), count_of(model.terms));
  Blocks blocks = rows.blocks();
  for (ModelMatrix matrix(model.features, model.terms, blocks.block()); blocks.next();) {
    if (dose) blocks.block()[kDose].setConstant(rows.scaling.dose.standardise(*dose));
    apply(cluster.curve.dose, blocks.block());
    const Columns& columns = matrix.build();
    for (Index j = 0; j < design.cols(); ++j) {
      if (!dose || !model.is_noise(model.terms[j])) blocks.store(*columns[j], &design(0, j));
    }
  }
  return design;
}

}  // namespace

PenalisedRegression penalised_regression(const Table& table, const Options& options, const Vector& doses,
                                         Runtime& runtime) {
  LocalSource source(table, runtime);
  const Table drawn = draw_subsample(source, options.seed);
  const Scaling scaling = prepare(source, drawn, runtime);
  const Study study{{source, scaling}, {drawn, scaling, runtime}};
  const Clusters one{{}, cluster_moments(study.rows, {}, Histogram::like(study.sample.column(kDose))), {"the data"}};
  const Estimate estimate = Registered<CurveEstimator>::all().at(options.estimator)(study, options, one)[0];
  const Cluster& cluster = estimate.cluster;

  const Subsample rows{table, scaling, runtime};
  PenalisedRegression regression{
      .designs = {design_at(rows, cluster, std::nullopt)},
      .weights = Vector(table.rows),
      .ridge = estimate.ridge,
      .shrinkage = estimate.shrinkage * (options.link == Link::kIdentity ? square(scaling.outcome.scale) : 1)};
  for (const double dose : doses) regression.designs.push_back(design_at(rows, cluster, dose));
  for (Blocks blocks = rows.blocks(); blocks.next();)
    blocks.store(estimate.taper.weight(blocks.block()[kDose]), regression.weights.data());
  for (Index j = 0; j < count_of(cluster.model.terms); ++j) {
    if (cluster.model.terms[j] == linear(kGps)) regression.gps_columns.push_back(j);
  }
  return regression;
}

}  // namespace cldrf
