#include "smoothing/families.hpp"

namespace cldrf {
namespace {

// Where there is a block for each covariate, they share a variance, so that many small effects are found together.
constexpr double kFirstShared = 0.005;

struct KindRules {
  Priors::Family family{.variance = kFirstShared};
  double first_harmonics = 4;
};

KindRules rules_of(BlockKind kind) {
  switch (kind) {
    case BlockKind::kDoseBend:
      return {{.caution = 1.2, .least_gain = 0.1, .margin = 3}, 5};
    case BlockKind::kRankBend:  // starts whole, so that a narrow bump is seen
      return {{.caution = 2, .least_gain = 0.4, .margin = 2.5}, 100};
    // An index is fitted to the same rows, and so can mimic the dose's own effect. Hence the caution.
    case BlockKind::kAlongExpected:
      return {{.caution = 3, .least_gain = 0.4, .margin = 3}};
    case BlockKind::kAlongOutcome:
      return {{.caution = 3}};
    case BlockKind::kGps:
      return {{.caution = 4}};
    case BlockKind::kSharedDoses:
      return {{}};
    case BlockKind::kBend:
      return {.first_harmonics = 5};
    case BlockKind::kSurface:
      return {.first_harmonics = 2};
    default:
      return {};
  }
}

}  // namespace

std::vector<Priors::Family> families_of_kinds() {
  std::vector<Priors::Family> families;
  for (int kind = 0; kind < static_cast<int>(BlockKind::kCount); ++kind)
    families.push_back(rules_of(static_cast<BlockKind>(kind)).family);
  return families;
}

void add_block(BlockKind kind, const Product& block, PenalisedModel& fit, bool waiting) {
  const double least_share = waiting ? 2 : shape_of_harmonic(rules_of(kind).first_harmonics + 0.1);
  fit.add_block(static_cast<Index>(kind), block.terms, block.shapes, least_share);
}

}  // namespace cldrf
