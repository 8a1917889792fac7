#include "diagnostics/strengths.hpp"

#include <deque>

#include "algebra/least_squares.hpp"
#include "diagnostics/slopes.hpp"

namespace cldrf {
namespace {

// Where the columns lie, after the question's covariates.
struct StrengthLayout {
  Index learnt, expected, dose, outcome, residual;

  explicit StrengthLayout(const StrengthQuestion& question)
      : learnt(count_of(question.covariates)),
        expected(learnt + count_of(question.learnt)),
        dose(expected + 1),
        outcome(dose + count_of(question.dose)),
        residual(outcome + 1) {}
};

// What the covariates' bends and products add to the expected dose. A model without it gets one, which adds nothing.
Term bent_expected_dose(const OutcomeModel& model) {
  const auto found = std::ranges::find_if(model.terms, [&](const Term& term) {
    return term.first.slot == kExpected && term.first.feature >= 0 && term.second.slot == kNoSlot &&
           model.features[term.first.feature].kind == FeatureKind::kIndex;
  });
  return found == model.terms.end() ? Term{} : *found;
}

class StrengthColumns {
 public:
  StrengthColumns(const StrengthPass& pass, const Cluster& cluster, Block& block)
      : pass_(pass), cluster_(cluster), block_(block), matrix_(cluster.model.features, terms(), block) {}

  Columns build() {
    const OutcomeModel& model = cluster_.model;
    if (model.uses(kGps)) apply(cluster_.curve.dose, block_);
    const Columns& all = matrix_.build();
    Columns own(all.begin(), all.end() - count_of(model.terms));
    Strip predictor, mean, slope;
    combine({all.begin() + count_of(own), all.end()}, model.coefficients.data(), predictor);
    inverse_link(model.link, predictor, mean, slope);
    residual_ = response_of(model.link, pass_.outcome, block_[kOutcome]) - mean;
    own.push_back(&residual_);
    return own;
  }

 private:
  Terms terms() const {
    const StrengthQuestion& question = pass_.question;
    Terms all;
    for (const Terms& some : {question.covariates,
                              question.learnt,
                              {bent_expected_dose(cluster_.model)},
                              question.dose,
                              {linear(kOutcome)},
                              cluster_.model.terms})
      all.insert(all.end(), some.begin(), some.end());
    return all;
  }

  const StrengthPass& pass_;
  const Cluster& cluster_;
  Block& block_;
  ModelMatrix matrix_;
  Strip residual_;
};

// Of each group of columns, in the regression of the Gram matrix's last column on the others.
Vector partial_shares(const Matrix& gram, const std::vector<Indices>& groups) {
  const Index size = gram.rows() - 1;
  const Cholesky factor(gram.topLeftCorner(size, size));
  const Matrix inverse = factor.inverse();
  const Regression whole = regress(gram);
  Vector shares(count_of(groups));
  for (Index g = 0; g < shares.size(); ++g) {
    Vector own(count_of(groups[g]));
    for (Index j = 0; j < own.size(); ++j) own[j] = whole.coefficients[groups[g][j]];
    const double gain = Cholesky(submatrix(inverse, groups[g])).whiten(own).squaredNorm();
    shares[g] = gain / (gain + std::max(whole.squares, 0.0) + 1e-300);
  }
  return shares;
}

StrengthSums strengths_of(const Matrix& gram, const StrengthQuestion& question) {
  const StrengthLayout at(question);
  const auto with_covariates = [&](Index from, Index to) {
    Indices kept = up_to(at.learnt);
    while (from <= to) kept.push_back(from++);
    return submatrix(gram, kept);
  };
  const double weight = gram(0, 0) + 1e-300;
  return {regress(submatrix(gram, {0, at.residual})).squares / weight,
          regress(with_covariates(at.learnt, at.dose)).squares / weight,
          partial_shares(with_covariates(at.dose, at.dose), question.benchmarks),
          partial_shares(with_covariates(at.dose, at.outcome), question.benchmarks)};
}

constexpr Index kStrengthSums = Within::kSums + 1;  // the last is the Gram matrix

}  // namespace

Sums StrengthPass::sum(Blocks& blocks) const {
  const Index size = StrengthLayout(question).residual + 1;
  Sums sums(kStrengthSums * clusters.size());
  std::deque<StrengthColumns> columns;
  const auto add = [&](MembersWithin& members, Index c, Block& block) {
    Matrix* own = &sums[c * kStrengthSums];
    if (!absorptions.empty() && !absorptions[c].solved()) return members.add_level_sums(c, block, own);
    const Strip weight = block[kWeight] * block[kShare] * taper_of(clusters[c], question.tapered).weight(block[kDose]);
    add_gram(members.within(c, block), weight, block.rows, own[Within::kSums]);
  };
  MembersWithin members(assignment, absorptions, with_columns, blocks,
                        [&](Index c, Block& block) { add(members, c, block); },
                        {size, [&](Index c, const Block&) { return columns[c].build(); }});
  for (Index c = 0; c < count_of(clusters); ++c) {
    columns.emplace_back(*this, clusters[c], members.block(c));
    sums[c * kStrengthSums + Within::kSums].setZero(size, size);
  }
  members.read_all();
  return sums;
}

std::vector<StrengthSums> strength_sums(const Rows& rows, const Summary& summary, const StrengthQuestion& question,
                                        const Table& like) {
  StrengthPass pass;
  pass.assignment = summary.assignment;
  pass.clusters = summary.clusters;
  pass.question = question;
  pass.outcome = summary.scaling.outcome;
  if (like.has_fixed_effects()) {
    solve_effects(rows, pass, like.id(kNestedEffect), count_of(pass.clusters), StrengthLayout(question).residual + 1,
                  pass.absorptions, pass.with_columns);
  }
  const Sums sums = rows.sum(pass);
  std::vector<StrengthSums> found;
  for (Index c = 0; c < count_of(pass.clusters); ++c)
    found.push_back(strengths_of(symmetric(sums[c * kStrengthSums + Within::kSums]), question));
  return found;
}

}  // namespace cldrf
