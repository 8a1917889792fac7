#pragma once

#include "mixture/em.hpp"
#include "search/placement.hpp"

namespace cldrf {

// The first rule: each component's curve in the dose, as its mean in bins that hold equally many rows.
class Shapes {
 public:
  Shapes(const Subsample& sample, const Fitted& fit, const Placement& placed);

  // The deviation of the gap between two curves over the doses that both have, in noise scales. It is zero if sampling
  // error could explain it. The arguments list the components of two groups.
  double divergence(const Indices& first, const Indices& second) const;

  // Whether a component has the shape of the others in a cluster. `cluster_of` gives each component's.
  bool fits_in(Index component, Index cluster, const Indices& cluster_of) const;

 private:
  struct Curve {
    Array shares, scales;  // of its rows, and of their noise, by bin
    Matrix gradient;
  };

  // From bin to bin, it moves as the components that have rows there do. So it follows the pieces of a bent curve, and
  // rows that pass between parallel components give it no slope.
  Curve curve_of(const Indices& components) const;

  const Fitted& fit_;
  Eigen::ArrayXXd members_, scales_;  // bins × components: their weight, and their mean scale of noise
  std::vector<Matrix> gradients_;     // of each curve: bins × the mean's coefficients
  Matrix covariance_;                 // of those coefficients
};

}  // namespace cldrf
