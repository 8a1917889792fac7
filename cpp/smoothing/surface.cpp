#include "smoothing/surface.hpp"

#include "smoothing/covariates.hpp"
#include "smoothing/dose.hpp"
#include "smoothing/tune.hpp"

namespace cldrf {
namespace {

// The least strengths of a term, as PenalisedFit measures them.
const double kLeastInCurve = tune("leastcurve", 0.02), kLeastInCovariates = tune("leastterm", 0.1);
const double kRevived = tune("revived", 3);  // among all rows, for a block of the curve
const Index kMostPenalised = tune("most", 400), kRefinements = tune("rounds", 2);
constexpr Index kIndexRows = 4000;  // enough to place an index's bases
const Index kIndexHarmonics = tune("indexsize", 10);

struct SurfacePass final : Pass {
  SurfacePass(const PenalisedFit& fit, const std::optional<DoseModel>& dose, const Subsample& sample)
      : step(fit.step(sample.table.units)), dose(dose), sample(sample) {}

  Sums sum(Blocks& blocks) const override {
    Sums sums(WorkingSums::kSums);
    Block& block = blocks.block();
    const bool with_gps = step.model.uses(kGps);
    WorkingSums working(step, sample.scaling.outcome, block, sums.data());
    for (ModelMatrix matrix(step.model.features, step.model.terms, block); blocks.next();) {
      if (with_gps) apply(*dose, block);
      working.add(matrix.build(), block, block[kWeight]);
    }
    working.finish();
    return sums;
  }
  bool by_unit() const override { return step.with_units; }

  WorkingStep step;
  const std::optional<DoseModel>& dose;
  const Subsample& sample;
};

void settle(PenalisedFit& fit, const Subsample& sample, const std::optional<DoseModel>& dose) {
  for (fit.restart(false); !fit.done();) fit.update(sample.sum(SurfacePass(fit, dose, sample)).data());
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

bool is_free(const PenalisedFit& fit, Index term) { return fit.priors.columns[term].block == Priors::kFree; }

bool shapes_the_curve(Index family) { return family <= static_cast<Index>(BlockKind::kLastOfTheCurve); }

// A pass costs by the square of its terms, so it takes only those that count among `growth` times the sample's rows.
// The expected dose guards against what the covariates' terms confound, so what they leave out matters far less.
// Returns how many came in.
Index select_terms(PenalisedFit& fit, double growth) {
  for (Index block = 0; block < count_of(fit.priors.blocks); ++block) {
    if (growth > 1 && shapes_the_curve(fit.priors.blocks[block].family)) fit.revive(block, kRevived / growth);
  }
  return fit.select(
      [&](Index family, double strength, double of_block) {
        if (shapes_the_curve(family)) return growth * strength / kLeastInCurve;
        return std::pow(growth, tune("growpow", 0.5)) * (growth == 1 || of_block > tune("leastblock", 0.3)) * strength /
               kLeastInCovariates;
      },
      kMostPenalised);
}

// Refits while the variances call for finer terms.
void refine(PenalisedFit& fit, const Subsample& sample, const std::optional<DoseModel>& dose) {
  for (Index round = 0; round < kRefinements && select_terms(fit, 1) > tune("entered", 0.1) * count_of(fit.model.terms);
       ++round)
    settle(fit, sample, dose);
}

// The part of a fit that lies in some of its terms.
Feature part_of(const PenalisedFit& fit, const std::function<bool(Index term)>& included) {
  Indices terms = up_to(count_of(fit.model.terms));
  std::erase_if(terms, [&](Index j) { return !included(j) || fit.model.coefficients[j] == 0; });
  Feature index{.weights = Vector(count_of(terms))};
  for (const Index j : terms)
    index.weights[count_of(index.terms)] = fit.model.coefficients[j], index.terms.push_back(fit.model.terms[j]);
  return index;
}

// Builds one outcome model, stage by stage.
class SurfaceBuilder {
 public:
  SurfaceBuilder(const Subsample& sample, double growth, const Specification& specification,
                 const std::optional<DoseModel>& dose)
      : sample_(sample),
        few_(spaced_rows(sample, kIndexRows)),
        growth_(growth),
        specification_(specification),
        dose_model_(dose),
        weights_(sample.column(kWeight)) {
    fit_.priors.families = families_of_kinds();
    fit_.rows_per_weight = std::min(weights_.sum() / weights_.square().sum(), sample.count() / weights_.sum());
    rows_ = weights_.sum() * fit_.rows_per_weight;
  }

  Surface build() && {
    const bool fixed = specification_.powers.has_value(),
               flexible = specification_.adjustment == Adjustment::kFlexible && !sample_.scaling.covariates.empty();
    const Terms linear_terms = intercept_and_covariates(count_of(sample_.scaling.covariates));
    const Terms named = named_terms(specification_.powers.value_or(std::vector<Powers>{{1, 0}}), sample_.scaling.dose);
    Features& features = fit_.model.features;
    std::optional<DoseBlocks> dose;
    if (!fixed) {
      fit_.taper = dose.emplace(sample_.column(kDose), weights_, growth_ * rows_, features).taper;
    }
    std::optional<CovariateBlocks> covariates;
    std::optional<Factor> expected;
    if (flexible) covariates.emplace(sample_, rows_, features);
    PenalisedFit of_dose = fit_;

    for (const Term& term : specification_.adjustment == Adjustment::kThroughGps ? named : joined(named, linear_terms))
      fit_.add_free(term);
    if (dose) dose->add_to(fit_);
    if (flexible) {
      for (const Term& term : linear_terms) of_dose.add_free(term);
      covariates->add_effects(of_dose);
      expected = add_expected_dose(of_dose);
      covariates->add_effects(fit_);
      if (dose) covariates->add_modifiers(dose->line, dose->coarse, fit_);
      if (fixed && place_of(linear(kDose), named) >= 0) covariates->add_modifiers({{{kDose}}, {1}}, {}, fit_);
      if (dose && expected) add_along(*expected, BlockKind::kAlongExpected, *dose);
      if (dose && dose_model_ && tune("gps", 1)) add_block(BlockKind::kGps, {{linear(kGps)}, {1}}, fit_);
    }
    start();
    if (!fit_.priors.blocks.empty()) {
      settle(fit_, sample_, dose_model_);
      select_terms(fit_, 1);
      if (dose && dose->tied && !sample_.table.units && tune("ties", 1)) allow_for_ties();
      if (flexible && dose && tune("outcome", 1)) add_expected_outcome(*dose);
      settle(fit_, sample_, dose_model_);
      refine(fit_, sample_, dose_model_);
      select_terms(fit_, growth_);
    }
    Surface surface{std::move(fit_)};
    if (expected)
      surface.expected_dose = combination(sample_, surface.fit.model.features, {{*expected}}, Vector::Ones(1));
    drop_unused(surface.fit.model.features, surface.fit.model.terms);
    return surface;
  }

 private:
  void start() {
    fit_.model.link = specification_.link;
    if (specification_.link == Link::kIdentity) return;
    const double mean = sample_.scaling.outcome.restore((weights_ * sample_.column(kOutcome)).sum() / weights_.sum());
    const double pooled = sample_.scaling.outcome.centre;  // keeps the start finite where no row has an event
    fit_.model.coefficients[0] = link_of(specification_.link, (rows_ * mean + pooled) / (rows_ + 1)).first;
  }

  void allow_for_ties() {
    const OutcomeModel& model = fit_.model;
    Array residuals(sample_.count());
    Blocks blocks = sample_.blocks();
    Block& block = blocks.block();
    Strip predictor, mean, slope;
    for (ModelMatrix matrix(model.features, model.terms, block); blocks.next();) {
      if (model.uses(kGps)) apply(*dose_model_, block);
      combine(matrix.build(), model.coefficients.data(), predictor);
      inverse_link(model.link, predictor, mean, slope);
      const Strip weight = block[kWeight] * fit_.taper.weight(block[kDose]);
      blocks.store(weight * (response_of(model.link, sample_.scaling.outcome, block[kOutcome]) - mean), residuals.data());
    }
    const double effect = design_effect_of_ties(sample_.column(kDose), residuals);
    for (Index family = 0; shapes_the_curve(family); ++family) fit_.priors.families[family].design_effect = effect;
  }

  // Standardises it. Nothing is added if it is constant.
  std::optional<Factor> add_index(Feature index) {
    if (index.terms.empty()) return std::nullopt;
    const Standardisation spread =
        robust_standardisation(combination(few_, fit_.model.features, index.terms, index.weights));
    if (!(spread.scale > 1e-9 * std::abs(spread.centre) + 1e-12)) return std::nullopt;
    index.terms.emplace_back();
    index.weights.conservativeResize(count_of(index.terms));
    index.weights.tail(1).setConstant(-spread.centre);
    index.weights /= spread.scale;
    fit_.model.features.push_back(std::move(index));
    return Factor{.slot = kExpected, .feature = count_of(fit_.model.features) - 1};
  }

  // The dose is regressed on the covariates. What their penalised terms add to its expected value enters the outcome
  // model unpenalised, so that shrinking those terms leaves no confounding.
  std::optional<Factor> add_expected_dose(PenalisedFit& of_dose) {
    Scaling scaling = sample_.scaling;
    scaling.outcome = scaling.dose;
    Subsample doses{sample_.table, scaling, sample_.runtime};
    doses.table.outcome = doses.table.dose;
    settle(of_dose, doses, std::nullopt);
    refine(of_dose, doses, std::nullopt);

    Feature whole = part_of(of_dose, [&](Index j) { return is_free(of_dose, j); });
    const Feature penalised = part_of(of_dose, [&](Index j) { return !is_free(of_dose, j); });
    if (const auto bent = add_index(penalised)) {
      const double first_weight = penalised.weights[0];
      fit_.add_free({*bent});
      whole.terms.push_back({*bent});
      whole.weights.conservativeResize(count_of(whole.terms));
      // The index was scaled, and its first weight shows by how much.
      whole.weights.tail(1).setConstant(first_weight / fit_.model.features.back().weights[0]);
    }
    return add_index(std::move(whole));
  }

  // The first fit gives each row's expected outcome at an average dose, along which the second may bend too.
  void add_expected_outcome(const DoseBlocks& dose) {
    const auto index = add_index(part_of(fit_, [&](Index j) {
      const Index slot = fit_.model.terms[j].first.slot;
      return slot != kDose && slot != kGps && (is_free(fit_, j) || fit_.strength(j) > tune("indexterm", 0.2));
    }));
    if (index) add_along(*index, BlockKind::kAlongOutcome, dose);
  }

  void add_along(const Factor& index, BlockKind kind, const DoseBlocks& dose) {
    const Observed observed(index, combination(few_, fit_.model.features, {{index}}, Vector::Ones(1)),
                            few_.column(kWeight));
    const Basis straight{{index}, {1}},
        bent = observed.spline(kIndexHarmonics, tune("indexrank", 0), false, fit_.model.features);
    for (const Product& block : {product_of(bent), product_of(dose.line, straight), product_of(dose.coarse, straight),
                                 product_of(dose.line, bent)})
      add_block(kind, block, fit_);
    if (tune("fold", 4))
      add_block(kind, product_of(dose.coarse.first(tune("fold", 4)), bent.first(tune("fold", 4) - 1)), fit_);
  }

  const Subsample& sample_;
  Subsample few_;
  double growth_, rows_ = 0;
  const Specification& specification_;
  const std::optional<DoseModel>& dose_model_;
  Array weights_;
  PenalisedFit fit_;
};

const double* copy_into(Table& table, const Array& values) {
  double* copy = table.allocate<double>();
  std::ranges::copy(values, copy);
  return copy;
}

}  // namespace

Surface choose_surface(const Subsample& sample, double growth, const Specification& specification,
                       const std::optional<DoseModel>& dose) {
  return SurfaceBuilder(sample, growth, specification, dose).build();
}

Subsample reweighted(Subsample sample, const Array& weight) {
  sample.table.weights = copy_into(sample.table, weight / sample.scaling.weight);
  return sample;
}

Array flexible_surface(const Subsample& sample, const Array& outcome, const Array& weight) {
  Subsample other = reweighted(sample, weight);
  other.table.outcome = {copy_into(other.table, sample.scaling.outcome.restore(outcome))};
  const OutcomeModel model = choose_surface(other, 1, {}, std::nullopt).fit.model;
  return combination(other, model.features, model.terms, model.coefficients);
}

}  // namespace cldrf
