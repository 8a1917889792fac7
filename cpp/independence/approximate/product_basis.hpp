#pragma once

#include <optional>

#include "independence/approximate/block_tridiagonal.hpp"
#include "independence/approximate/covariate_basis.hpp"
#include "independence/approximate/dose_bins.hpp"

namespace cldrf::independence {

// Every product of a covariate feature and a dose bin. Coefficients are a matrix, features by bins.
// The products are built block by block and never kept.
class ProductBasis {
 public:
  ProductBasis(const Programme& programme, std::uint64_t seed, Runtime& runtime);

  // The function with these coefficients, at every point.
  Array values(const Matrix& coefficients) const;

  Matrix precision_times(const Matrix& coefficients) const {
    return product(covariates.precision, dose.times_precision(coefficients));
  }

  // Sets each point's weight in the Gram matrix. It costs in proportion to the weights that changed.
  void weigh(const Array& weights);

  // Moves towards the solution of (precision + Gram) coefficients = target, until the residual is `share` of what it
  // was, or is lost in rounding.
  Matrix solve(const Matrix& target, const Matrix& start, double share) const;

  const CovariateBasis covariates;
  const DoseBins dose;

 private:
  void add_to_gram(Index bin, const Indices& points, const Array& weights, double sign);
  void factor();
  Matrix gram_times(const Matrix& coefficients) const;

  const Programme& programme_;
  Runtime& runtime_;
  Array weights_;
  std::vector<Matrix> gram_;  // each bin's, in its lower triangle
  std::optional<BlockTridiagonal> banded_;
};

}  // namespace cldrf::independence
