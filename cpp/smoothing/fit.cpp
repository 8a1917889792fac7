#include "smoothing/fit.hpp"

#include "algebra/least_squares.hpp"
#include "rows/lottery.hpp"
#include "smoothing/units.hpp"

namespace cldrf {
namespace {

constexpr Index kEvidenceSteps = 25, kStepsBetweenUpdates = 6;
constexpr double kThinningLoss = 0.06;                         // of variance, at most
constexpr Index kMostChoices = 15;                             // of the variances, after which they stay
constexpr double kRoughlySettled = 1, kExactlySettled = 1e-6;  // a step's squared length, in standard errors

// The Gram matrix with the working response in place of the working residual.
Matrix with_response(const Matrix& lower, const Vector& coefficients) {
  Matrix gram = symmetric(lower);
  Vector to_response(gram.rows());
  to_response << coefficients, 1;
  gram.rightCols(1) = times(gram, to_response);
  gram(coefficients.size(), coefficients.size()) = gram.col(coefficients.size()).dot(to_response);
  gram.bottomRows(1) = gram.rightCols(1).transpose().eval();
  return gram;
}

}  // namespace

void PenalisedFit::restart(const Table& table, bool exactly) {
  newton_.reset(), effects.reset();
  if (table.has_fixed_effects()) effects.emplace(table.id(kNestedEffect) != nullptr);
  updates_ = 0, with_units_ = table.units && !priors.blocks.empty(), exactly_ = exactly, done_ = false;
}

// The variances are chosen with a random level for each unit. The coefficients are then fitted without, so a column's
// ridge grows by its design effect.
void PenalisedFit::choose_variances(const Matrix* sums) {
  const Matrix& totals = sums[WorkingSums::kTotals];
  const double rows = totals(WorkingSums::kWeight) * rows_per_weight;
  const bool linear = model.link == Link::kIdentity;
  std::optional<double> dispersion;
  if (!linear) {
    const double mean_square = totals(WorkingSums::kSquares) / totals(WorkingSums::kReweighted);
    dispersion = mean_square * totals(WorkingSums::kWeight) / totals(WorkingSums::kVariances) + 1e-100;
  }

  Matrix counted = gram * rows_per_weight;
  measure(counted, rows);
  if (sums[WorkingSums::kBetweenUnits].size() > 0) {
    const Matrix between = with_response(sums[WorkingSums::kBetweenUnits], model.coefficients) * rows_per_weight;
    counted = gram_with_unit_levels(counted, between, rows, totals(WorkingSums::kUnits), dispersion, priors);
  }
  const double absorbed = effects ? effects->freedom() * rows_per_weight : 0;
  noise =
      maximise_evidence(counted, rows - absorbed, dispersion, linear ? kEvidenceSteps : kStepsBetweenUpdates, priors);
  ridge = shrinkage = priors.precisions() / rows_per_weight;
  for (Index j = 0; j < ridge.size(); ++j) {
    const Priors::Column& column = priors.columns[j];
    if (column.is_free()) continue;
    const double design_effect = (column.squares + 1e-100) / (counted(j, j) + 1e-100);
    ridge[j] *= design_effect;
    shrinkage[j] = noise * column.noise * priors.family_of(column).margin * design_effect * ridge[j] / rows_per_weight;
  }
}

// Where the noise is uneven, a column that lies in its wide part would otherwise find signal there.
void PenalisedFit::note_local_noise(const Matrix* sums) {
  const Matrix& score_squares = sums[WorkingSums::kScoreSquares];
  const double average = sums[WorkingSums::kTotals](WorkingSums::kWeightedSquares) / gram(0, 0);
  for (Index j = 0; j < score_squares.size() && average > 0; ++j) {
    Priors::Column& column = priors.columns[j];
    if (column.is_free()) continue;
    const double squares = gram(j, j) - (effects ? square(gram(j, 0)) / gram(0, 0) : 0);
    column.noise = std::max(score_squares(j) / (average * std::abs(squares) + 1e-200), 1.0) *
                   priors.family_of(column).design_effect;
  }
}

// With a share f of the rows in the Gram matrix, variances grow by (1 / f - 1) × the start's error over the noise.
void PenalisedFit::thin(double growth) {
  const Index size = count_of(model.terms);
  double freedom = 0;
  for (const Priors::Column& column : priors.columns)
    freedom += column.is_free() ? 1 : 1 - 1 / (1 + priors.strength(column));
  const double share = std::max(1 / (1 + kThinningLoss * rows_ / freedom), kUnthinnedRows / (growth * rows_));
  if (share > 0.5) return chances_.resize(0);
  // Half goes evenly, and half by leverage, so no row with a rare level is missed. A term not yet fitted has no say.
  chances_.resize(size);
  for (Index j = 0; j < size; ++j) {
    const Priors::Column& column = priors.columns[j];
    const double part = j == 0 ? 1 : column.is_free() || column.squares > 0 ? 1.0 / size : 0;
    chances_[j] = share * rows_ / 2 * part / (column.squares + 1e-12);
  }
}

void PenalisedFit::start_from(PenalisedFit pilot, double growth) {
  if (!thinned()) return;
  pilot.thin(growth);
  model.coefficients = pilot.model.coefficients, chances_ = pilot.chances_;
}

WorkingStep PenalisedFit::step() const {
  WorkingStep step{model, taper, with_units_, !exactly_ && gram.size() > 0, chances_};
  if (effects) step.absorption = effects->request(), step.with_columns = effects->needs_columns();
  return step;
}

void PenalisedFit::update(const Matrix* sums) {
  if (effects && !effects->request().solved()) return effects->update(&sums[WorkingSums::kWithin]);
  const auto accepts = [&] {
    return newton_->accepts(sums[WorkingSums::kTotals](WorkingSums::kQuasiLikelihood) -
                            ridge.dot(model.coefficients.cwiseAbs2()) / 2);
  };
  if (!newton_ || accepts()) {
    gram = with_response(sums[WorkingSums::kGram], model.coefficients);

    if (sums[WorkingSums::kScoreSquares].size() > 0) note_local_noise(sums);
    if (updates_++ < (exactly_ ? 1 : kMostChoices)) {
      choose_variances(sums);
      newton_.emplace(model.coefficients,
                      Newton::Rules{.weight = noise / rows_per_weight,
                                    .tolerance = exactly_ && chances_.size() == 0 ? kExactlySettled : kRoughlySettled,
                                    .slack = 1e-12,
                                    .most_evaluations = 60,
                                    .shrink = 3});
      accepts();
    }
    const Index size = ridge.size();
    Matrix curvature = gram.topLeftCorner(size, size);
    curvature.diagonal() += ridge;
    const Vector gradient = gram.col(size).head(size) - times(curvature, model.coefficients);
    newton_->step(gradient, Cholesky(curvature).solve(gradient));
  }
  model.coefficients = newton_->point();
  done_ = model.link == Link::kIdentity || newton_->done();
}

}  // namespace cldrf
