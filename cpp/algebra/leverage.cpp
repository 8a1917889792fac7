#include "algebra/leverage.hpp"

#include "algebra/lanes.hpp"

namespace cldrf {

Leverage::Leverage(const Cholesky& gram) {
  const Matrix whitening = gram.whitening();
  whitening_.setZero((whitening.rows() + kAbreast - 1) / kAbreast * kAbreast, whitening.cols());
  whitening_.topRows(whitening.rows()) = whitening;
}

// A few rows of the whitening at a time, so that each value of the design is loaded once for all of them.
[[gnu::flatten]] Strip Leverage::operator()(const Columns& design) const {
  constexpr int kRegisters = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS / 8;
  Strip sum = Strip::Zero();
  for (Index first = 0; first < kBlockRows / kLanes; first += kRegisters) {
    for (Index k = 0; k < whitening_.rows(); k += kAbreast) {
      Lanes whitened[kAbreast][kRegisters] = {};
      for (Index j = 0; j < std::min(k + kAbreast, whitening_.cols()); ++j) {
        abreast([&, values = lanes_of(*design[j]) + first](int w) {
          abreast<kRegisters>([&](int i) { whitened[w][i] += whitening_(k + w, j) * values[i]; });
        });
      }
      abreast([&](int w) {
        abreast<kRegisters>([&](int i) { lanes_of(sum)[first + i] += whitened[w][i] * whitened[w][i]; });
      });
    }
  }
  return sum;
}

Strip hc2_factor(const Strip& leverage, double most) { return (1 - leverage.min(most)).rsqrt(); }

}  // namespace cldrf
