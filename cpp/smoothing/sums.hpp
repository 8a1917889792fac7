#pragma once

#include "absorption/within.hpp"
#include "rows/batch.hpp"
#include "smoothing/model.hpp"

namespace cldrf {

// All that a pass needs for one step of iteratively reweighted least squares. Under the identity link, one step is all
// it takes.
struct WorkingStep {
  OutcomeModel model;
  Taper taper;
  bool with_units = false, with_scores = false;
  // If given, a row enters the terms' Gram matrix with a chance of these times its squared terms. All rows still enter
  // the gradient, so a step from a good start loses next to nothing.
  Vector chances;
  // Of the terms and the outcome. Until it is solved, the pass gives only the sums of Within.
  std::optional<Absorption> absorption;
  bool with_columns = true;
  CLDRF_FIELDS(model, taper, with_units, with_scores, chances, absorption, with_columns)

  bool reads_twice() const { return absorption && absorption->nested; }
  bool by_unit() const { return with_units || reads_twice(); }
  bool solves_effects() const { return absorption && !absorption->solved(); }
};

class WorkingSums {
 public:
  enum Sum {
    kGram,          // of the terms and the working residual
    kBetweenUnits,  // the part of it that lies in the units' means
    kTotals,
    kScoreSquares,
    kWithin,
    kSums = kWithin + +Within::kSums
  };
  enum Total { kWeight, kQuasiLikelihood, kSquares, kVariances, kReweighted, kWeightedSquares, kUnits, kTotalCount };

  // The products among the first `known` terms are left out of the Gram matrix.
  WorkingSums(const WorkingStep& step, const Standardisation& outcome, const Block& like, Matrix* sums,
              Index known = 0);

  // The first of two readings.
  void note(const Columns& columns, const Block& block, const Strip& weight);
  // `columns` start with those of the terms. A unit's rows must come one after another. With chances, the block must
  // number its rows in kUnit.
  void add(const Columns& columns, const Block& block, const Strip& weight);
  void finish();

 private:
  Strip tapered(const Block& block, const Strip& weight) const;
  Columns terms_and_outcome(const Columns& columns, const Block& block) const;
  void add_regression(Columns columns, const Strip& response, const Block& block, Strip weight);
  void add_scores(const Columns& columns, const Block& block, const Strip& weighted_residual);
  void add_link_totals(const Strip& response, const Strip& predictor, const Strip& mean, const Strip& weight,
                       const Strip& row_weight);
  void add_to_units(const Columns& columns, const Block& block, const Strip& weight);
  void add_finished_units(Index count);

  const WorkingStep& step_;
  Standardisation outcome_;
  Matrix* sums_;
  Index known_;
  std::optional<Within> within_;

  std::optional<Batch> drawn_;  // the rows that chance picks, with their weights in kShare
  std::optional<ModelMatrix> drawn_terms_;
  Matrix gradient_;

  Strips unit_totals_;  // of the units met since they were last added; the last may go on
  Index open_ = -1;
  double unit_ = -1;
};

}  // namespace cldrf
