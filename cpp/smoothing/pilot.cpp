#include "smoothing/pilot.hpp"

#include "algebra/least_squares.hpp"
#include "smoothing/families.hpp"

namespace cldrf {
namespace {

// The least strengths: of a term of the curve, of another term, and of another block if the sample is not all rows.
constexpr double kLeastInCurve = 0.02, kLeastInCovariates = 0.1, kLeastSeenBlock = 0.3;
constexpr double kSeenStrength = 3;
constexpr double kRevivedStrength = 3;  // among all rows, for a block of the curve
constexpr Index kMostPenalised = 400, kRefits = 2;
constexpr double kWorthARefit = 0.1;  // the share of the terms that are new

struct SurfacePass final : Pass {
  SurfacePass(const WorkingStep& step, const std::optional<DoseModel>& dose, const Subsample& sample, Index known = 0)
      : step(step), dose(dose), sample(sample), known(known) {}

  Sums sum(Blocks& blocks) const override {
    Sums sums(WorkingSums::kSums);
    Block& block = blocks.block();
    const bool with_gps = step.model.uses(kGps);
    WorkingSums working(step, sample.scaling.outcome, block, sums.data(), known);
    ModelMatrix matrix(step.model.features, step.model.terms, block);
    const auto columns = [&]() -> const Columns& {
      if (with_gps) apply(*dose, block);
      return step.with_columns ? matrix.build() : matrix.columns();
    };
    while (step.reads_twice() && blocks.next()) working.note(columns(), block, block[kWeight]);
    for (blocks.rewind(); blocks.next();) working.add(columns(), block, block[kWeight]);
    working.finish();
    return sums;
  }
  bool by_unit() const override { return step.by_unit(); }

  const WorkingStep& step;
  const std::optional<DoseModel>& dose;
  const Subsample& sample;
  Index known;
};

}  // namespace

// Successive models have most of their terms in common. Those that an earlier pass had are put first.
Sums Pilot::sums_reusing_products(WorkingStep step, const Subsample& sample) {
  const Terms terms = step.model.terms;
  const Summed* source = nullptr;
  Indices order, places;
  for (const Summed& earlier : summed_) {
    Indices shared, theirs;
    for (Index j = 0; j < count_of(terms); ++j) {
      if (const Index at = place_of(terms[j], earlier.terms); at >= 0) shared.push_back(j), theirs.push_back(at);
    }
    if (shared.size() > order.size()) source = &earlier, order = shared, places = theirs;
  }
  const Index known = count_of(order);
  Indices back(terms.size() + 1);
  for (Index j = 0; j < count_of(back); ++j) back[j] = include(j, order);
  order.pop_back();  // the residual
  step.model.coefficients = Vector(step.model.coefficients(order));
  for (Index j = 0; j < count_of(terms); ++j) step.model.terms[j] = terms[order[j]];

  Sums sums = sample.sum(SurfacePass(step, dose_, sample, known));
  Matrix &gram = sums[WorkingSums::kGram], &scores = sums[WorkingSums::kScoreSquares];
  if (source) gram.topLeftCorner(known, known) = submatrix(source->gram, places);
  gram = submatrix(symmetric(std::move(gram)), back);
  const Matrix ordered = scores;
  for (Index j = 0; j < scores.size(); ++j) scores(j) = ordered(back[j]);
  summed_.push_back({terms, gram});
  return sums;
}

void Pilot::settle(PenalisedFit& fit, const Subsample& sample) {
  const bool plain = fit.model.link == Link::kIdentity && !sample.table.units && !sample.table.has_fixed_effects();
  const Rows rows = rows_of(with_compact_levels(sample.table), sample.scaling, sample.runtime);
  for (fit.restart(sample.table, false); !fit.done();) {
    const WorkingStep step = fit.step();
    fit.update((plain ? sums_reusing_products(step, sample) : rows.sum(SurfacePass(step, dose_, sample))).data());
  }
}

Array combination(const Subsample& sample, const Features& features, const Terms& terms, const Vector& weights) {
  Array values(sample.count());
  Blocks blocks = sample.blocks();
  Strip sum;
  for (ModelMatrix matrix(features, terms, blocks.block()); blocks.next();) {
    combine(matrix.build(), weights.data(), sum);
    blocks.store(sum, values.data());
  }
  return values;
}

// The expected dose guards against what the covariates' terms confound, so what those leave out matters far less. A
// block of the curve that the sample cannot detect stays, for all rows to judge.
Index select_terms(PenalisedFit& fit, double growth) {
  for (Index block = 0; growth > 1 && block < count_of(fit.priors.blocks); ++block) {
    if (shapes_the_curve(fit.priors.blocks[block].family)) fit.revive(block, kRevivedStrength / growth);
  }
  const auto merit = [&](Index family, double strength, double greatest_in_block) -> double {
    // The variance of a block that the sample barely sees is only a bound, so its finest terms would be wasted.
    const double least = std::clamp(kSeenStrength / greatest_in_block, kLeastInCurve, 1.0);
    if (shapes_the_curve(family)) return strength * std::max(growth / least, 1 / kLeastInCurve);
    return growth > 1 && greatest_in_block < kLeastSeenBlock ? 0 : std::sqrt(growth) * strength / kLeastInCovariates;
  };
  return fit.select(merit, kMostPenalised);
}

void Pilot::refine(PenalisedFit& fit, const Subsample& sample) {
  for (Index refit = 0; refit < kRefits; ++refit) {
    const Index entered = select_terms(fit, 1);
    if (entered <= kWorthARefit * count_of(fit.model.terms)) return;
    settle(fit, sample);
  }
}

Array weighted_residuals(const PenalisedFit& fit, const Subsample& sample, const std::optional<DoseModel>& dose) {
  const OutcomeModel& model = fit.model;
  Array residuals(sample.count());
  Blocks blocks = sample.blocks();
  Block& block = blocks.block();
  Strip predictor, mean, slope;
  for (ModelMatrix matrix(model.features, model.terms, block); blocks.next();) {
    if (model.uses(kGps)) apply(*dose, block);
    combine(matrix.build(), model.coefficients.data(), predictor);
    inverse_link(model.link, predictor, mean, slope);
    const Strip residual = response_of(model.link, sample.scaling.outcome, block[kOutcome]) - mean;
    blocks.store(block[kWeight] * fit.taper.weight(block[kDose]) * residual, residuals.data());
  }
  return residuals;
}

}  // namespace cldrf
