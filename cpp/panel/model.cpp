#include "panel/model.hpp"

namespace cldrf::panel {

Index UnitMixture::row_of(Index place) const {
  return place < count_of(shared) ? shared[place] : own[(place - count_of(shared)) / components()];
}

Vector UnitMixture::fitted() const {
  Vector line(size());
  for (Index place = 0; place < size(); ++place)
    line[place] = parameters(row_of(place), std::max<Index>(place - count_of(shared), 0) % components());
  return line;
}

void UnitMixture::set(const Vector& fitted) {
  Index place = 0;
  for (const Index row : shared) parameters.row(row).setConstant(fitted[place++]);
  for (const Index row : own) {
    for (Index k = 0; k < components(); ++k) parameters(row, k) = fitted[place++];
  }
}

void UnitMixture::make_own(Index row) {
  std::erase(shared, row);
  include(row, own);
}

Vector to_residual(const Vector& coefficients) {
  Vector weights = Vector::Ones(coefficients.size() + 1);
  weights.head(coefficients.size()) = -coefficients;
  return weights;
}

}  // namespace cldrf::panel
