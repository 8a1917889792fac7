#pragma once

#include "smoothing/families.hpp"

namespace cldrf {

// The blocks in the dose alone, for doses as they come: continuous, with a mass at either end, on values that many rows
// share, or on a few values only.
class DoseBlocks {
 public:
  // `rows` is the effective number of the rows that will be fitted, of which these may be a sample.
  DoseBlocks(const Array& doses, const Array& weights, double rows, Features& features);

  void add_to(PenalisedModel& fit) const;
  // By how much ties raise the variance of the residuals' total, at the doses that have no level of their own.
  double design_effect_of_ties(const Array& doses, Array residuals) const;

  // For products with other variables: the centred dose, and a few of its bends.
  Basis line, coarse;
  Taper taper;
  bool tied = false;  // whether rows share doses, as families do

 private:
  Basis jumps_, by_rank_;
  Product random_levels_;
  std::vector<double> own_levels_;
  std::vector<Basis> by_value_;
};

}  // namespace cldrf
