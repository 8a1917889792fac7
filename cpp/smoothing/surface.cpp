#include "smoothing/surface.hpp"

#include "smoothing/covariates.hpp"
#include "smoothing/dose.hpp"
#include "smoothing/pilot.hpp"

namespace cldrf {
namespace {

constexpr Index kIndexRows = 4000;  // enough to place an index's bases
constexpr Index kIndexHarmonics = 10;
constexpr Index kJointDoseBends = 4, kJointIndexBends = 3;  // in the surface of both
constexpr double kLeastInIndex = 0.2;                       // a term's strength

// The part of a fit that lies in some of its terms.
Feature part_of(const PenalisedFit& fit, const std::function<bool(const Term&, const Priors::Column&)>& included) {
  Feature index;
  std::vector<double> weights;
  for (Index j = 0; j < count_of(fit.model.terms); ++j) {
    if (fit.model.coefficients[j] == 0 || !included(fit.model.terms[j], fit.priors.columns[j])) continue;
    index.terms.push_back(fit.model.terms[j]), weights.push_back(fit.model.coefficients[j]);
  }
  index.weights = Vector::Map(weights.data(), count_of(weights));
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
    const Terms named = named_terms(specification_.powers.value_or(std::vector<Powers>{{1, 0}}), sample_.scaling.dose);
    const bool flexible = specification_.adjustment == Adjustment::kFlexible && !sample_.scaling.covariates.empty();
    for (const Term& term : specification_.adjustment == Adjustment::kThroughGps ? named : joined(named, straight_))
      fit_.add_free(term);
    for (const Factor& modifier : specification_.modifiers) {
      for (const Term& term : {linear(kDose), Term{modifier}, Term{{kDose}, modifier}}) fit_.add_free(term);
    }
    if (!specification_.powers) {
      dose_.emplace(sample_.column(kDose), weights_, growth_ * rows_, fit_.model.features).add_to(fit_);
      fit_.taper = dose_->taper;
    }
    if (flexible) add_covariates(place_of(linear(kDose), named) >= 0);
    start();
    if (!fit_.priors.blocks.empty()) {
      pilot_.settle(fit_, sample_);
      select_terms(fit_, 1);
      if (dose_ && dose_->tied && !sample_.table.units && !sample_.table.has_fixed_effects()) allow_for_ties();
      if (dose_ && flexible) add_expected_outcome();
      pilot_.settle(fit_, sample_);
      pilot_.refine(fit_, sample_);
      select_terms(fit_, growth_);
    }
    Surface surface{std::move(fit_)};
    if (expected_)
      surface.expected_dose = combination(sample_, surface.fit.model.features, {{*expected_}}, Vector::Ones(1));
    drop_unused(surface.fit.model.features, surface.fit.model.terms);
    return surface;
  }

 private:
  void add_covariates(bool with_slope) {
    const CovariateBlocks covariates(sample_, rows_, fit_.model.features);
    expected_ = add_expected_dose(covariates);
    // These keep confounding out of the modifiers' products with the dose.
    for (const Factor& modifier : specification_.modifiers) {
      if (expected_) fit_.add_free({*expected_, modifier});
    }
    covariates.add_effects(fit_);
    if (dose_) {
      covariates.add_modifiers(dose_->line, dose_->coarse, fit_);
      if (expected_) add_along(*expected_, BlockKind::kAlongExpected);
      if (dose_model_ && !sample_.table.has_fixed_effects()) add_block(BlockKind::kGps, {{linear(kGps)}, {1}}, fit_);
    } else if (with_slope) {
      covariates.add_modifiers({{{kDose}}, {1}}, {}, fit_);
    }
  }

  void allow_for_ties() {
    const double effect =
        dose_->design_effect_of_ties(sample_.column(kDose), weighted_residuals(fit_, sample_, dose_model_));
    for (Index family = 0; shapes_the_curve(family); ++family) fit_.priors.families[family].design_effect = effect;
  }

  void start() {
    fit_.model.link = specification_.link;
    if (specification_.link == Link::kIdentity) return;
    const double mean = sample_.scaling.outcome.restore((weights_ * sample_.column(kOutcome)).sum() / weights_.sum());
    const double pooled = sample_.scaling.outcome.centre;  // keeps the start finite where no row has an event
    fit_.model.coefficients[0] = link_of(specification_.link, (rows_ * mean + pooled) / (rows_ + 1)).first;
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
  std::optional<Factor> add_expected_dose(const CovariateBlocks& covariates) {
    PenalisedFit of_dose;
    of_dose.model.features = fit_.model.features;
    of_dose.priors.families = families_of_kinds();
    of_dose.taper = fit_.taper, of_dose.rows_per_weight = fit_.rows_per_weight;
    for (const Term& term : straight_) of_dose.add_free(term);
    covariates.add_effects(of_dose);
    Scaling scaling = sample_.scaling;
    scaling.outcome = scaling.dose;
    Subsample doses{sample_.table, scaling, sample_.runtime};
    doses.table.outcome = doses.table.dose;
    pilot_.settle(of_dose, doses);
    pilot_.refine(of_dose, doses);

    Feature whole = part_of(of_dose, [](const Term&, const Priors::Column& prior) { return prior.is_free(); });
    const Feature penalised =
        part_of(of_dose, [](const Term&, const Priors::Column& prior) { return !prior.is_free(); });
    if (const auto bent = add_index(penalised)) {
      fit_.add_free({*bent});
      whole.terms.push_back({*bent});
      whole.weights.conservativeResize(count_of(whole.terms));
      // The index was scaled, and its first weight shows by how much.
      whole.weights.tail(1).setConstant(penalised.weights[0] / fit_.model.features.back().weights[0]);
    }
    return add_index(std::move(whole));
  }

  // The first fit gives each row's expected outcome at an average dose, along which the second may bend too.
  void add_expected_outcome() {
    const auto index = add_index(part_of(fit_, [&](const Term& term, const Priors::Column& prior) {
      const Index slot = term.first.slot;
      return slot != kDose && slot != kGps && (prior.is_free() || fit_.priors.strength(prior) > kLeastInIndex);
    }));
    if (index) add_along(*index, BlockKind::kAlongOutcome);
  }

  void add_along(const Factor& index, BlockKind kind) {
    const Observed observed(index, combination(few_, fit_.model.features, {{index}}, Vector::Ones(1)),
                            few_.column(kWeight));
    const Basis straight{{index}, {1}}, bent = observed.spline(kIndexHarmonics, 0, false, fit_.model.features);
    for (const Product& block : {product_of(bent), product_of(dose_->line, straight),
                                 product_of(dose_->coarse, straight), product_of(dose_->line, bent),
                                 product_of(dose_->coarse.first(kJointDoseBends), bent.first(kJointIndexBends))})
      add_block(kind, block, fit_);
  }

  const Subsample& sample_;
  Subsample few_;
  double growth_, rows_ = 0;
  const Specification& specification_;
  const std::optional<DoseModel>& dose_model_;
  Pilot pilot_{dose_model_};
  Array weights_;
  Terms straight_ = intercept_and_covariates(count_of(sample_.scaling.covariates));
  std::optional<DoseBlocks> dose_;
  std::optional<Factor> expected_;
  PenalisedFit fit_;
};

}  // namespace

Surface choose_surface(const Subsample& sample, double growth, const Specification& specification,
                       const std::optional<DoseModel>& dose) {
  return SurfaceBuilder(sample, growth, specification, dose).build();
}

Subsample reweighted(Subsample sample, const Array& weight) {
  double* const weights = sample.table.allocate<double>();
  Array::Map(weights, weight.size()) = weight / sample.scaling.weight;
  sample.table.weights = weights;
  return sample;
}

}  // namespace cldrf
