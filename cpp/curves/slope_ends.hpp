#pragma once

#include "curves/curve.hpp"

namespace cldrf {

// The two standardised doses whose rise gives the slope at a dose. Among a few doses the slope is that to the next one,
// and a count's is that of one more unit. A root has none at zero, and gets its first rise. At a jump it is the slope
// beside it.
class SlopeEnds {
 public:
  explicit SlopeEnds(const Curve& curve);

  std::pair<double, double> operator()(double dose) const;

 private:
  bool at_jump(double dose) const;

  DoseLaw law_;
  std::vector<double> values_, jumps_;  // the first if the doses are few
};

}  // namespace cldrf
