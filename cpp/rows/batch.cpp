#include "rows/batch.hpp"

#include <bit>

#include "algebra/lanes.hpp"

namespace cldrf {
namespace {

// The chosen rows of one register.
struct Picked {
  unsigned index, bits;
};

}  // namespace

Batch::Batch(const Block& like, Indices slots, Consumer consumer)
    : packed_{.covariates = like.covariates,
              .strips = zero_strips(count_of(like.strips)),
              .ids = like.ids,
              .reader = like.reader},
      slots_(std::move(slots)),
      consumer_(std::move(consumer)) {}

void Batch::take(const Block& block, const Strip& share, double least) {
  Picked picks[kBlockRows / kLanes];
  Index count = 0;
  for (unsigned i = 0; i * kLanes < block.rows; ++i) {
    const unsigned inside = (1u << std::min<Index>(block.rows - i * kLanes, kLanes)) - 1;
    picks[count] = {i, bits_above(lanes_of(share)[i], all_lanes(least)) & inside};
    count += picks[count].bits != 0;
  }
  for (Index begin = 0, end = 0; begin < count; begin = end) {
    std::uint16_t places[kBlockRows / kLanes];
    for (; end < count && packed_.rows + kLanes <= kBlockRows; ++end) {
      places[end] = static_cast<std::uint16_t>(packed_.rows);
      packed_.rows += std::popcount(picks[end].bits);
    }
    const auto copy = [&](const Strip& from, Index slot) {
      double* const to = packed_[slot].data();
#pragma GCC unroll 4
      for (Index i = begin; i < end; ++i) pack(lanes_of(from)[picks[i].index], picks[i].bits, to + places[i]);
    };
    for (const Index slot : slots_) copy(block[slot], slot);
    copy(share, kShare);
    if (packed_.rows + kLanes > kBlockRows) flush();
  }
}

void Batch::flush() {
  if (packed_.rows == 0) return;
  packed_[kWeight].tail(kBlockRows - packed_.rows).setZero();
  consumer_(packed_);
  packed_.rows = 0;
}

Indices data_slots(const Block& block) {
  Indices slots{kOutcome, kDose, kWeight};
  for (Index j = 0; j < block.covariates; ++j) slots.push_back(kCovariates + j);
  return slots;
}

}  // namespace cldrf
