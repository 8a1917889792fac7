// A mixture of linear mixed models, in which all rows of a unit are in one component. Around its component's curve a
// unit has a normal level and slope of its own, and a scale of its own that makes its rows jointly Student's t
// (Pinheiro, Liu and Wu, 2001).
#pragma once

#include "mixture/logarithm.hpp"
#include "terms/term.hpp"

namespace cldrf::panel {

// The first columns of every design. With the unit's mean dose among them, the slope is that within units (Mundlak).
enum Column : Index { kLevel, kSlope, kMeanDose, kFirstTerm };

// How rows vary around their component's curve. A unit's slope turns about the dose kPivot.
enum Variation : Index { kLogNoise, kLogLevelSpread, kLogSlopeSpread, kPivot, kLogFreedom, kVariations };

// How a table's rows become each unit's sums. What is the same in all components is taken off the outcome first.
struct UnitDesign {
  Terms terms;                       // the columns from kFirstTerm on
  bool within = false;               // the nested fixed effect is absorbed
  std::vector<double> point_masses;  // of the outcome: a row there says nothing of its unit's cluster
  std::optional<Logarithm> logarithm;
  Terms offset_terms;
  Vector offset;
  Vector pilot, variation;  // of the fit with one component, which defines the crossed effects
  Vector effects;           // of each crossed level. If empty, they are found from the rows at hand
  CLDRF_FIELDS(terms, within, point_masses, logarithm, offset_terms, offset, pilot, variation, effects)

  Index columns() const { return kFirstTerm + count_of(terms); }
};

struct UnitMixture {
  UnitDesign design;
  // For each component: its columns' coefficients, those of their means in its prior's log odds, and its Variation.
  Matrix parameters;
  Indices shared, own;  // the rows that are fitted, once for all components or for each
  CLDRF_FIELDS(design, parameters, shared, own)

  Index components() const { return parameters.cols(); }
  Index prior_at() const { return design.columns(); }
  Index variation_at() const { return 2 * design.columns(); }
  bool is_prior(Index row) const { return row >= prior_at() && row < variation_at(); }
  Vector coefficients(Index k) const { return parameters.col(k).head(prior_at()); }
  Vector variation(Index k) const { return parameters.col(k).tail(kVariations); }

  // The fitted parameters in a line: the shared rows, then each own row's components.
  Index size() const { return count_of(shared) + count_of(own) * components(); }
  Index row_of(Index place) const;
  Vector fitted() const;
  void set(const Vector& fitted);

  void make_own(Index row);
};

// The weights of the columns and the outcome that give a residual.
Vector to_residual(const Vector& coefficients);

// A unit's own level and slope, given the products of its first two columns. For a number, or a strip of them.
template <class T>
struct OwnLine {
  double level, slope, pivot;  // the first two are variances, relative to the noise's
  T ones, cross, squares;      // the products of one and the dose less the pivot
  T determinant;

  OwnLine(const T& count, const T& doses, const T& dose_squares, const Vector& variation)
      : level(std::exp(2 * (variation[kLogLevelSpread] - variation[kLogNoise]))),
        slope(std::exp(2 * (variation[kLogSlopeSpread] - variation[kLogNoise]))),
        pivot(variation[kPivot]),
        ones(count),
        cross(doses - pivot * count),
        squares(dose_squares - pivot * (doses + cross)) {
    using std::abs;
    determinant = 1 + level * ones + slope * squares + level * slope * abs(ones * squares - cross * cross);
  }

  struct Fit {
    T level, slope;  // at a dose of zero
    T explained;     // of the residual's sum of squares
    T level_score, slope_score;
  };

  // The best prediction of the line, from a residual's products with the first two columns.
  Fit of(const T& total, const T& with_dose) const {
    const T turning = with_dose - pivot * total;
    Fit fit;
    fit.level_score = (total + slope * (squares * total - cross * turning)) / determinant;
    fit.slope_score = (turning + level * (ones * turning - cross * total)) / determinant;
    fit.slope = slope * fit.slope_score;
    fit.level = level * fit.level_score - pivot * fit.slope;
    fit.explained = fit.level * total + fit.slope * with_dose;
    return fit;
  }
};

}  // namespace cldrf::panel
