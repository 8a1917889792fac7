#pragma once

#include "rows/source.hpp"
#include "smoothing/link.hpp"
#include "terms/feature.hpp"

namespace cldrf {

// Rows far outside the bulk of the doses lose their weight in a regression, so that they cannot bend the curve inside
// it. A weight that depends on the dose alone adds no bias.
struct Taper {
  double low = 0, high = 0;
  double rate = 0;  // a row whose distance from them is the inverse of this keeps half its weight
  CLDRF_FIELDS(low, high, rate)

  Strip weight(const Strip& dose) const;
};

// A regression of the outcome on the dose and the covariates.
struct OutcomeModel {
  Features features;
  Terms terms;
  Vector coefficients;
  Link link = Link::kIdentity;
  CLDRF_FIELDS(features, terms, coefficients, link)

  bool is_noise(const Term& term) const;
  // The coefficients, with zeros for the terms that are noise.
  Vector systematic() const;
  bool uses(Index slot) const;
};

// The sums for one step of iteratively reweighted least squares. Under the identity link, one step is all it takes.
class WorkingSums {
 public:
  enum Sum {
    kGram,          // of the terms and the working response
    kBetweenUnits,  // the part of it that lies in the units' means, if there are units
    kTotals,
    kScoreSquares,
    kSums
  };
  enum Total { kWeight, kQuasiLikelihood, kSquares, kVariances, kUnits, kTotalCount };

  WorkingSums(const OutcomeModel& model, const Taper& taper, const Standardisation& outcome, bool with_units,
              Matrix* sums);

  // `columns` start with those of the terms. A unit's rows must come one after another.
  void add(const Columns& columns, const Block& block, const Strip& weight);
  // Asks for the squares of the scores at the model's coefficients too.
  void with_scores() { sums_[kScoreSquares].setZero(count_of(model_.terms), 1); }
  void finish();

 private:
  void add_to_units(const Columns& columns, const Block& block, const Strip& weight);
  void add_finished_units(Index count);

  const OutcomeModel& model_;
  Taper taper_;
  Standardisation outcome_;
  Matrix* sums_;
  Strips unit_totals_;  // of the units met since they were last added; the last may go on
  Index open_ = -1;
  double unit_ = -1;
};

}  // namespace cldrf
