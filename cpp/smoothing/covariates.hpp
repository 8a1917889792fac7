#pragma once

#include "rows/subsample.hpp"
#include "smoothing/families.hpp"

namespace cldrf {

// The blocks in the covariates that are worth a place in a regression of the outcome or of the dose. Among many
// covariates, those are the ones that the residuals of linear regressions favour.
class CovariateBlocks {
 public:
  // `rows` is their effective number.
  CovariateBlocks(const Subsample& sample, double rows, Features& features);

  // Squares, splines, products and surfaces.
  void add_effects(PenalisedModel& fit) const;
  // Products with the dose's `line` and with its `bends`.
  void add_modifiers(const Basis& line, const Basis& bends, PenalisedModel& fit) const;

 private:
  struct Screened {
    std::vector<Basis> first, second;
    double selection = 1;
    Index waiting = 0;  // the last of them
  };

  void add(BlockKind kind, const Screened& screened, PenalisedModel& fit) const;

  Screened squares_, bends_, products_, surfaces_, modifiers_, curved_modifiers_, bent_modifiers_;
};

}  // namespace cldrf
