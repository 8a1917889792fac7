#include "algebra/leverage.hpp"

namespace cldrf {

Strip Leverage::operator()(const Columns& design) const {
  Strip sum = Strip::Zero(), whitened;
  for (Index j = 0; j < whitening_.cols(); ++j) {
    combine(design, &whitening_(0, j), whitened);
    sum += whitened.square();
  }
  return sum;
}

Strip hc2_factor(const Strip& leverage, double most) { return (1 - leverage.min(most)).rsqrt(); }

}  // namespace cldrf
