#include "diagnostics/slopes.hpp"

#include <deque>

#include "algebra/dense.hpp"
#include "curves/slope_ends.hpp"
#include "rows/meat.hpp"

namespace cldrf {
namespace {

enum SlopeSum { kSlopeGram, kSlopeTotals, kSlopeGradient, kSlopeMeat };
const Index kSlopeSums = kSlopeMeat + Meat::place(Meat::kFurtherSums, 1);

// One cluster's rows.
class SlopeTally {
 public:
  SlopeTally(const SlopePass& pass, Index c, Block& block, Matrix* sums)
      : pass_(pass),
        cluster_(pass.clusters[c]),
        centre_(pass.question.centres.empty() ? Vector() : pass.question.centres[c]),
        coefficients_(cluster_.model.systematic()),
        ends_(cluster_.curve),
        block_(block),
        sums_(sums),
        by_(pass.question.by, block),
        model_(cluster_.model.features, cluster_.model.terms, block),
        changes_(zero_strips(coefficients_.size())),
        equations_{zero_strips(count_of(pass.question.by))},
        meat_(equations_, sums + kSlopeMeat, pass.sampling) {
    const Index size = count_of(pass.question.by);
    sums[kSlopeGram] = sums[kSlopeMeat] = Matrix::Zero(size, size);
    sums[kSlopeTotals].setZero(size, 1), sums[kSlopeGradient].setZero(size, coefficients_.size());
  }

  // It overwrites the block's dose.
  void add() {
    const Strip own = block_[kWeight] * taper_of(cluster_, pass_.question.tapered).weight(block_[kDose]);
    const Strip weight = own * block_[kShare], slope = slopes();
    const Columns& by = by_.build();
    add_gram(by, weight, block_.rows, sums_[kSlopeGram]);
    add_cross(by, {&slope}, weight, block_.rows, sums_[kSlopeTotals]);
    add_cross(by, columns_of(changes_), weight, block_.rows, sums_[kSlopeGradient]);
    if (centre_.size() == 0) return;

    // A row is wholly in one cluster, however unsure which. So its square counts by its membership.
    Strip fitted;
    combine(by, centre_.data(), fitted);
    const Strip residual = own * block_[kShare].sqrt() * (slope - fitted);
    for (Index j = 0; j < count_of(by); ++j) equations_[0][j] = residual * *by[j];
    meat_.add({0}, block_, ones());
  }

  void finish() { meat_.finish({0}); }

 private:
  // Leaves their derivatives by the coefficients in `changes_`.
  Strip slopes() {
    const auto& between = pass_.question.between;
    Strip low = Strip::Constant(between ? (*between)[0] : 0), high = Strip::Constant(between ? (*between)[1] : 1);
    for (Index row = 0; !between && row < block_.rows; ++row) std::tie(low[row], high[row]) = ends_(block_[kDose][row]);
    const Strip inverse = (high - low).inverse();
    Strip slope = Strip::Zero(), predictor, mean, derivative;
    for (const bool first : {true, false}) {
      block_[kDose] = first ? low : high;
      if (cluster_.model.uses(kGps)) apply(cluster_.curve.dose, block_);
      const Columns& terms = model_.build();
      combine(terms, coefficients_.data(), predictor);
      inverse_link(between ? Link::kIdentity : cluster_.model.link, predictor, mean, derivative);
      slope = mean - slope, derivative *= inverse;
      for (Index j = 0; j < count_of(terms); ++j) {
        if (cluster_.model.is_noise(cluster_.model.terms[j])) continue;
        first ? changes_[j] = derivative * *terms[j] : changes_[j] = derivative * *terms[j] - changes_[j];
      }
    }
    return slope * inverse;
  }

  const SlopePass& pass_;
  const Cluster& cluster_;
  const Vector centre_, coefficients_;
  const SlopeEnds ends_;
  Block& block_;
  Matrix* sums_;
  Design by_;
  ModelMatrix model_;
  Strips changes_;
  std::vector<Strips> equations_;
  Meat meat_;
};

SlopeSums slope_sums_of(const Matrix* own, const Sampling& sampling) {
  const auto of_meat = [&](Meat::Sum sum) -> const Matrix& { return own[kSlopeMeat + Meat::place(sum, 1)]; };
  WholeMeat meat(own + kSlopeMeat, 1);
  if (of_meat(Meat::kByStratum).size() > 0) {
    centre_within_strata(own + kSlopeMeat, sampling, meat);
  } else if (of_meat(Meat::kUnits).size() > 0) {
    meat.matrix *= few_units_factor(of_meat(Meat::kUnits)(0));
  }
  Matrix second_way = Matrix::Zero(meat.matrix.rows(), meat.matrix.rows());
  if (of_meat(Meat::kOfCells).size() > 0) {
    second_way -= of_meat(Meat::kOfCells);
    add_crossproduct(of_meat(Meat::kBySecondUnit).transpose(), second_way);
  }
  return {symmetric(own[kSlopeGram]), own[kSlopeTotals], own[kSlopeGradient], meat.matrix, symmetric(second_way)};
}

}  // namespace

Taper taper_of(const Cluster& cluster, bool tapered) {
  return tapered ? Taper::between(cluster.dose_percentiles[0], cluster.dose_percentiles[98]) : Taper{};
}

Sums SlopePass::sum(Blocks& blocks) const {
  Sums sums(kSlopeSums * clusters.size());
  std::deque<SlopeTally> tallies;
  Indices ids{kUnit};
  for (Index id = 0; id < blocks.block().ids; ++id) ids.push_back(blocks.block().slot_of_id(id));
  Members members(assignment, blocks, [&](Index c, Block&) { tallies[c].add(); }, ids);
  for (Index c = 0; c < count_of(clusters); ++c)
    tallies.emplace_back(*this, c, members.block(c), &sums[c * kSlopeSums]);
  members.read_all();
  for (SlopeTally& tally : tallies) tally.finish();
  return sums;
}

std::vector<SlopeSums> slope_sums(const Rows& rows, const Summary& summary, const SlopeQuestion& question,
                                  const Table& like) {
  SlopePass pass;
  pass.assignment = summary.assignment;
  pass.clusters = summary.clusters;
  pass.question = question;
  if (!question.centres.empty()) pass.sampling = sampling_of(rows, like);
  const Sums sums = rows.sum(pass);
  std::vector<SlopeSums> found;
  for (Index c = 0; c < count_of(pass.clusters); ++c)
    found.push_back(slope_sums_of(&sums[c * kSlopeSums], pass.sampling));
  return found;
}

}  // namespace cldrf
