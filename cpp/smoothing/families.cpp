#include "smoothing/families.hpp"

#include "smoothing/tune.hpp"

namespace cldrf {

std::vector<Priors::Family> families_of_kinds() {
  std::vector<Priors::Family> families(static_cast<Index>(BlockKind::kCount));
  const auto of = [&](BlockKind kind) -> Priors::Family& { return families[static_cast<Index>(kind)]; };
  // Where there is a block for each covariate, they share a variance, so that many small effects are found together.
  for (Index kind = static_cast<Index>(BlockKind::kSquare); kind < count_of(families); ++kind)
    families[kind].variance = tune("base", 0.005);
  of(BlockKind::kRankBend).least_gain = tune("kept", 0.3);
  of(BlockKind::kDoseBend).selection = tune("dosecost", 1);
  of(BlockKind::kAlongExpected).selection = tune("expcost", 3);
  of(BlockKind::kAlongExpected).least_gain = tune("expkept", 0.4);

  of(BlockKind::kAlongExpected).margin = tune("expmargin", 3);
  of(BlockKind::kRankBend).margin = tune("rankmargin", 1.5);
  of(BlockKind::kAlongOutcome).selection = tune("outcost", 3);
  of(BlockKind::kGps).selection = tune("gpscost", 4);
  return families;
}

void add_block(BlockKind kind, const Product& block, PenalisedFit& fit, bool waiting) {
  const double harmonics = kind == BlockKind::kRankBend                               ? 100
                           : kind == BlockKind::kBend || kind == BlockKind::kDoseBend ? tune("start1", 5)
                           : kind == BlockKind::kSurface                              ? tune("start2", 2)
                                                                                      : tune("start3", 4);
  fit.add_block(static_cast<Index>(kind), block.terms, block.shapes,
                waiting ? 2 : std::pow(harmonics + 0.1, -tune("decay", 4)));
}

}  // namespace cldrf
