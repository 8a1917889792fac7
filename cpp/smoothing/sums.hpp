#pragma once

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
  CLDRF_FIELDS(model, taper, with_units, with_scores, chances)
};

class WorkingSums {
 public:
  enum Sum {
    kGram,          // of the terms and the working residual
    kBetweenUnits,  // the part of it that lies in the units' means
    kTotals,
    kScoreSquares,
    kSums
  };
  enum Total { kWeight, kQuasiLikelihood, kSquares, kVariances, kUnits, kTotalCount };

  WorkingSums(const WorkingStep& step, const Standardisation& outcome, const Block& like, Matrix* sums);

  // `columns` start with those of the terms. A unit's rows must come one after another. With chances, the block must
  // number its rows in kUnit.
  void add(const Columns& columns, const Block& block, const Strip& weight);
  void finish();

 private:
  void add_link_totals(const Strip& response, const Strip& predictor, const Strip& mean, const Strip& weight);
  void add_to_units(const Columns& columns, const Block& block, const Strip& weight);
  void add_finished_units(Index count);

  const WorkingStep& step_;
  Standardisation outcome_;
  Matrix* sums_;

  std::optional<Batch> drawn_;  // the rows that chance picks, with their weights in kShare
  std::optional<ModelMatrix> drawn_terms_;
  Matrix gradient_;

  Strips unit_totals_;  // of the units met since they were last added; the last may go on
  Index open_ = -1;
  double unit_ = -1;
};

}  // namespace cldrf
