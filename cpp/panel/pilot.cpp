#include "panel/pilot.hpp"

#include "algebra/least_squares.hpp"
#include "mixture/correlated.hpp"
#include "panel/effects.hpp"
#include "search/screen.hpp"

namespace cldrf::panel {
namespace {

constexpr Index kMostOwnCovariates = 6;
constexpr double kAbsorbed = 1e-9;  // the share of a column's squares that the fixed effects leave

// The covariates whose coefficients may differ between components, and whose means may tell of a unit's.
Terms own_covariates(const Vocabulary& vocabulary) {
  Terms terms;
  for (const Ladder& modifier : vocabulary.modifiers) {
    if (count_of(terms) + count_of(modifier[0]) > kMostOwnCovariates) continue;
    for (const Term& term : modifier[0]) terms.push_back(term.other_part());
  }
  return terms;
}

// Starts from the design's pilot. Only what the rows can show is fitted.
UnitMixture single_of(const UnitDesign& design) {
  UnitMixture mixture{design, Matrix::Zero(2 * design.columns() + kVariations, 1)};
  const Index variation = mixture.variation_at();
  mixture.parameters.topRows(design.columns()) = design.pilot;
  mixture.parameters.bottomRows(kVariations) = design.variation;
  mixture.own = {kSlope, mixture.prior_at() + kLevel};
  mixture.shared = {variation + kLogNoise, variation + kLogSlopeSpread, variation + kLogFreedom};
  for (Index j = kFirstTerm; j < design.columns(); ++j) mixture.shared.push_back(j);
  if (design.within) return mixture;
  mixture.own.push_back(kLevel);
  mixture.shared.insert(mixture.shared.end(), {kMeanDose, variation + kLogLevelSpread, variation + kPivot});
  return mixture;
}

// The Gram matrix of generalised least squares. `residual` gives each unit's scale.
Matrix gram_of(const Panel& panel, const Vector& variation, const Vector& residual) {
  const Precision precision(panel, variation, residual);
  Matrix left = panel.columns, weighted(left.rows(), left.cols());
  for (Index j = 0; j < left.cols(); ++j) {
    if (!panel.crossed.empty()) left.col(j) -= panel.by_row(crossed_effects(panel, precision, left.col(j)));
    if (j + 1 < left.cols() && left.col(j).squaredNorm() < kAbsorbed * left.rows()) left.col(j).setZero();
    weighted.col(j) = precision(left.col(j));
  }
  return product(weighted.transpose(), left);
}

class Surface {
 public:
  explicit Surface(const Subsample& sample)
      : sample_(sample),
        vocabulary_(vocabulary_of(sample)),
        candidates_(candidates_of(sample, vocabulary_)),
        linear_(candidates_.linear.begin() + 1, candidates_.linear.end()) {}

  // A regression on the linear terms and any that it takes from `ladders`, then the likelihood from there.
  Pilot fitted(const std::optional<Logarithm>& logarithm, const std::vector<Ladder>& ladders, const Vector& variation,
               const Vector& residual) const {
    const Terms all = joined(linear_, terms_of(ladders));
    const Panel wide =
        read({.terms = all, .within = within_, .point_masses = recording_.point_masses, .logarithm = logarithm});
    const Matrix gram = gram_of(wide, variation, residual.size() > 0 ? residual : Vector::Zero(wide.rows()));
    Indices kept = chosen(gram, all, ladders, wide);
    kept.push_back(gram.rows() - 1);
    const Vector coefficients = regress(submatrix(gram, kept)).coefficients;

    UnitDesign design{.terms = own_covariates(vocabulary_),
                      .within = within_,
                      .point_masses = recording_.point_masses,
                      .logarithm = logarithm,
                      .variation = variation};
    if (!ladders.empty()) design.terms.push_back(squared(kDose));
    std::vector<double> offset;
    bool bent = false;
    for (Index i = kFirstTerm; i < coefficients.size(); ++i) {
      const Term& term = all[kept[i] - kFirstTerm];
      if (term.first.slot == kDose) include(term, design.terms), bent = true;
      if (place_of(term, design.terms) < 0) design.offset_terms.push_back(term), offset.push_back(coefficients[i]);
    }
    design.offset = Vector::Map(offset.data(), count_of(offset));
    design.pilot.setZero(design.columns());
    for (Index i = 0; i < coefficients.size(); ++i) {
      const Index place = i < kFirstTerm ? i - kFirstTerm : place_of(all[kept[i] - kFirstTerm], design.terms);
      if (i < kFirstTerm || place >= 0) design.pilot[kFirstTerm + place] = coefficients[i];
    }
    return with_likelihood(design, residual.size() == 0, bent);
  }

  const std::vector<Ladder>& ladders() const { return candidates_.mean; }

  std::optional<Logarithm> logarithm() const {
    const Subsample free = without_point_masses(sample_, recording_);
    return free.count() > 0 ? logarithm_of(free, recording_) : std::nullopt;
  }

 private:
  Panel read(const UnitDesign& design) const {
    return panel_of(sample_.table, sample_.scaling, sample_.runtime, design);
  }

  Indices chosen(const Matrix& gram, const Terms& all, const std::vector<Ladder>& ladders, const Panel& panel) const {
    double rows = 0, units = 0;
    for (const Panel::Unit& unit : panel.units) rows += unit.weight * unit.freedom, units += unit.weight;
    std::vector<Move> moves;
    for (const Ladder& ladder : ladders) {
      for (const bool enters : {true, false}) offer(ladder, all, 0, 1, enters, moves);
    }
    for (Move& move : moves) {
      for (Index& column : move.columns) column += kFirstTerm;
    }
    const auto deviance = [&](double squares) { return rows * std::log(std::max(squares, 0.0) + 1e-10 * rows); };
    return stepwise(gram, up_to(kFirstTerm + count_of(linear_)), moves,
                    {deviance, std::log(std::max(rows, 3.0)), static_cast<Index>(rows / 4)});
  }

  Pilot with_likelihood(UnitDesign design, bool first, bool bent) const {
    Panel panel = read(design);
    panel.take_off(design.effects = crossed_effects(panel, design));
    UnitMixture start = single_of(design);
    if (first) {
      const double scale = robust_standardisation(times(panel.columns, to_residual(design.pilot))).scale;
      start.parameters.middleRows(start.variation_at(), kPivot).setConstant(std::log(0.7 * scale + 1e-6));
    }
    UnitBlocks blocks = blocks_of(panel);
    UnitFit single = ascend(blocks, start);
    return {std::move(panel), std::move(blocks), std::move(single), bent};
  }

  const Subsample& sample_;
  Vocabulary vocabulary_;
  Candidates candidates_;
  Terms linear_;
  Recording recording_ = recording_of(sample_);
  bool within_ = sample_.table.id(kNestedEffect);
};

}  // namespace

Pilot pilot_of(const Subsample& sample) {
  const Surface surface(sample);
  Vector variation = Vector::Zero(kVariations);
  variation[kLogFreedom] = 3;
  Pilot linear = surface.fitted({}, {}, variation, {});
  if (const auto logarithm = surface.logarithm()) {
    Pilot rival = surface.fitted(logarithm, {}, variation, {});
    double log_likelihood = rival.single.run.objective;
    for (const Panel::Unit& unit : rival.panel.units) log_likelihood += unit.weight * unit.freedom * unit.stretch;
    if (log_likelihood > linear.single.run.objective) linear = std::move(rival);
  }
  const UnitMixture& first = linear.single.mixture;
  return surface.fitted(first.design.logarithm, surface.ladders(), first.variation(0),
                        times(linear.panel.columns, to_residual(first.coefficients(0))));
}

void count_effectively(Pilot& pilot) {
  std::vector<Panel::Unit>& units = pilot.panel.units;
  const UnitMixture& single = pilot.single.mixture;
  Indices codes;
  for (const Panel::Unit& unit : units) codes.push_back(unit.correlated);
  const auto discounts_by = [&](Index column) {
    return discounts(
        for_each_unit(
            pilot.blocks,
            [&](const UnitBlock& block) {
              return Leftover(block, to_residual(single.coefficients(0)), single.variation(0)).products[column];
            }),
        codes);
  };
  const Array weights = field_of(pilot.blocks, kUnitWeight);
  const Array factors = weights.sum() / weights.square().sum() *
                        discounts_by(kSlope).min(discounts_by(single.design.within ? kSlope : kLevel));
  if ((factors == 1).all()) return;
  for (Index u = 0; u < factors.size(); ++u) units[u].weight *= factors[u];
  pilot.blocks = blocks_of(pilot.panel);
  pilot.single = ascend(pilot.blocks, single);
}

}  // namespace cldrf::panel
