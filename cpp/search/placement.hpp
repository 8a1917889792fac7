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
};

// Components taken together. At each row they have the mean and the noise of the one with the highest prior.
struct Group {
  Indices components;
  Array members, prior, highest_prior, residual, scale;

  void absorb(const Group& other);
};

// Each component alone.
std::vector<Group> groups_of(const Placement& placed);

// Two groups, at each row.
struct Meeting {
  Array weight;      // as far as both gates claim the row
  Array gap;         // between their means
  Array separation;  // the same, in the wider of their noise scales

  Meeting(const Placement& placed, const Group& a, const Group& b);

  // Their separation where the gates meet.
  double distance() const;
};

inline double mean_of(const Array& values, const Array& weight) { return (weight * values).sum() / weight.sum(); }

inline double deviation_of(const Array& values, const Array& weight) {
  return std::sqrt(mean_of((values - mean_of(values, weight)).square(), weight));
}

}  // namespace cldrf
