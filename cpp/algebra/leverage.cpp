#include "algebra/leverage.hpp"

#include "algebra/lanes.hpp"

namespace cldrf {

Leverage::Leverage(const Cholesky& gram) {
  const Matrix whitening = gram.whitening();
  size_ = whitening.cols();
  panels_.setZero(size_ * kAbreast, (whitening.rows() + kAbreast - 1) / kAbreast);
  for (Index j = 0; j < size_; ++j) {
    for (Index k = 0; k < whitening.rows(); ++k) panels_(j * kAbreast + k % kAbreast, k / kAbreast) = whitening(k, j);
  }
}

// A few rows of the whitening at a time, so that each value of the design is loaded once for all of them.
[[gnu::flatten]] Strip Leverage::operator()(const Columns& design) const {
  constexpr int kRegisters = EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS / 8;
  Strip sum = Strip::Zero();
  // Side by side, as the same rows of many strips would compete for one line of the cache.
  Vector rows(size_ * kRegisters * kLanes);
  Lanes* const gathered = reinterpret_cast<Lanes*>(rows.data());
  for (Index first = 0; first < kBlockRows / kLanes; first += kRegisters) {
    for (Index j = 0; j < size_; ++j)
      abreast<kRegisters>([&](int i) { gathered[j * kRegisters + i] = lanes_of(*design[j])[first + i]; });
    for (Index k = 0; k < panels_.cols() * kAbreast; k += kAbreast) {
      Lanes whitened[kAbreast][kRegisters] = {};
      for (Index j = 0; j < std::min(k + kAbreast, size_); ++j) {
        abreast([&, values = gathered + j * kRegisters](int w) {
          abreast<kRegisters>([&](int i) { whitened[w][i] += panels_(j * kAbreast + w, k / kAbreast) * values[i]; });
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
