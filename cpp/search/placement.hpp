#pragma once

#include "mixture/model.hpp"

namespace cldrf {

// What a mixture makes of each row of a sample: rows × components.
class Placement {
  Eigen::ArrayXXd all_;  // as one large block, the allocator keeps it for the next and does not ask the system again

 public:
  using Part = Eigen::ArrayXXd::ColsBlockXpr;
  Part residual, scale, prior, posterior;
  Array weight;

  Placement(const Subsample& sample, const Mixture& mixture);
  Placement(const Placement&) = delete;

  Index label(Index row) const;

  // How far b's mean lies above a's, the wider of their noise scales, and how much both gates claim each row.
  Array gap(Index a, Index b) const { return residual.col(a) - residual.col(b); }
  Array noise(Index a, Index b) const { return scale.col(a).max(scale.col(b)); }
  Array meeting(Index a, Index b) const { return weight * prior.col(a).min(prior.col(b)); }
};

inline double mean_of(const Array& values, const Array& weight) { return (weight * values).sum() / weight.sum(); }

inline double deviation_of(const Array& values, const Array& weight) {
  return std::sqrt(mean_of((values - mean_of(values, weight)).square(), weight));
}

}  // namespace cldrf
