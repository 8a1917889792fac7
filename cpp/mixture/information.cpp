#include "mixture/information.hpp"

#include "algebra/eigenvalues.hpp"
#include "mixture/scores.hpp"

namespace cldrf {
namespace {

constexpr double kScoreStep = 1e-6;
constexpr double kScoreFloor = 0.05;  // in rows: bounds what the sample says nothing about
constexpr double kLeastCurvature = 0.3;

// The mixture with the linear predictor of the parameters from `at` raised by a step in every row.
Mixture nudged(Mixture mixture, Index at) {
  const Form& form = mixture.form;
  if (at >= form.shared_at() && at < form.scales_at()) {
    for (Index k = 0; k < form.components; ++k) mixture.parameters[k * count_of(form.own)] += kScoreStep;
  } else if (at >= form.spread_at() && at < form.skew_at()) {
    mixture.parameters.segment(form.scales_at(), form.components).array() += kScoreStep;
  } else {
    mixture.parameters[at] += kScoreStep;
  }
  return mixture;
}

// The lower triangles of the log-likelihood's curvature and of the scores' products. A row's factors depend on a run of
// parameters only through one linear predictor, so one finite difference serves the whole run.
struct InformationPass final : Pass {
  Mixture mixture;

  Sums sum(Blocks& blocks) const override {
    const Block& block = blocks.block();
    Sums sums(2, Matrix::Zero(mixture.form.size(), mixture.form.size()));
    Posterior step(mixture, block);
    Strips scores;
    for (ScoreFactors here(step); blocks.next();) {
      step.update();
      here.update();
      for (Index run = 0; run < count_of(here.runs); ++run) add_curvature(here, run, block, sums[0]);
      here.expand(scores);
      add_gram(columns_of(scores), (step.weight > 0).select(step.weight.inverse(), 0.0), block.rows, sums[1]);
    }
    return sums;
  }

  void add_curvature(const ScoreFactors& here, Index run, const Block& block, Matrix& curvature) const {
    const auto [at, columns] = here.runs[run];
    if (columns.empty()) return;
    const Mixture moved = nudged(mixture, at);
    Posterior step(moved, block);
    ScoreFactors there(step);
    step.update();
    there.update();
    for (Index other = run; other < count_of(here.runs); ++other) {
      const auto [other_at, other_columns] = here.runs[other];
      add_cross(other_columns, columns, (here.factors[other] - there.factors[other]) * (1 / kScoreStep), block.rows,
                curvature.block(other_at, at, count_of(other_columns), count_of(columns)));
    }
  }
};

Matrix ridge_curvature(const Form& form) {
  Matrix curvature(form.size(), form.size());
  for (Index j = 0; j < form.size(); ++j) curvature.col(j) = ridge_gradient(form, Vector::Unit(form.size(), j));
  return curvature;
}

}  // namespace

Matrix information_of(const Subsample& sample, const Mixture& mixture, double weight) {
  InformationPass pass;
  pass.mixture = mixture;
  const Sums sums = sample.sum(pass);
  const double copies = weight / sample.weight();
  // If the model is right, the scores' products are the information too. Far below them lies only a flat ridge or a
  // parameter at its bound, which would make a Newton step or a variance explode.
  Matrix products = copies * symmetric(sums[1]);
  products.diagonal().array() += kScoreFloor * copies;
  return at_least(copies * symmetric(sums[0]) + ridge_curvature(mixture.form), kLeastCurvature * products);
}

}  // namespace cldrf
