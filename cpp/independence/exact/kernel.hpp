#pragma once

#include "base/runtime.hpp"
#include "independence/programme.hpp"

namespace cldrf::independence {

// The programme's K. It keeps the lower triangle, in panels of a few columns, each a run of square tiles.
class Kernel {
 public:
  Kernel(const Programme& programme, Runtime& runtime);

  Vector times(const Vector& x) const;
  // From entries in single precision, which are twice as quick to read. A small ridge keeps them definite.
  Vector roughly_times(const Vector& x) const;
  Vector column(Index j) const;
  double between_alike(Index i, Index j) const;  // the entry of two points with equal covariates
  Array diagonal() const { return 4 * covariate_offsets_ * dose_offsets_; }

 private:
  template <class Panel>
  Vector product(const std::vector<Panel>& panels, const Vector& x) const;

  const Programme& programme_;
  Runtime& runtime_;
  // An entry of either factor of K is offset(i) + offset(j) - distance(i, j).
  Array covariate_offsets_, dose_offsets_;
  std::vector<Matrix> panels_;
  std::vector<Eigen::MatrixXf> rough_panels_;
};

}  // namespace cldrf::independence
