#pragma once

#include "rows/labels.hpp"
#include "search/placement.hpp"

namespace cldrf {

// Partitions from which to start the loop, made from what a fit says about the rows.
class Guesses {
 public:
  Guesses(const Subsample& sample, const Mixture& mixture);

  // The components, widest first.
  Indices widest(Index most) const;

  // Each adds a component. A split by slope pivots this many deviations from the component's mean dose.
  Labels split_by_level(Index component) const;
  Labels split_by_slope(Index component, double pivot) const;
  Labels split_by_covariate(Index component) const;
  Labels split_by_outcome() const;
  std::array<Labels, 2> split_off_tails() const;

  Labels without(Index component) const;
  std::optional<Labels> swapped_where_touching() const;

 private:
  Labels moved_if(const auto& moves) const;

  const Subsample& sample_;
  Placement placed_;
  Index components_;
  Array dose_, standard_;
  Labels labels_;
};

}  // namespace cldrf
