#include "diagnostics/balance.hpp"

#include <deque>

#include "algebra/least_squares.hpp"
#include "rows/subsample.hpp"

namespace cldrf {
namespace {

enum BalanceSum { kPlainGram, kBalancedGram, kSquaredWeights, kSureness, kTermGram, kTermCross, kTermRise, kLowThird };
constexpr Index kBalanceSums = kLowThird + 3;
constexpr Index kTenths = 10;

// The cluster's average GPS at the row's dose, over the row's own. Its mean is one, and the cap at the root of the
// number of rows (Ionides 2008) keeps its variance finite.
Strip stabilised_weight(const Cluster& cluster, const Block& block) {
  const Quadrature& expected = cluster.curve.expected;
  Strip average = Strip::Zero(), gps;
  for (Index node = 0; node < expected.nodes.size(); ++node) {
    cluster.curve.dose.density(block[kDose], Strip::Constant(expected.nodes[node]), gps);
    average += expected.weights[node] * gps;
  }
  return (average / (block[kGps] + 1e-300)).max(0.0).min(std::sqrt(cluster.size.effective));
}

// Rows tied on a boundary between thirds count on both sides of it, so that no third is empty.
void add_thirds(const Cluster& cluster, const Block& block, const Strip& weight, Matrix* thirds) {
  const Vector& expected_knots = cluster.curve.expected_knots;
  const Histogram histogram{{expected_knots.mean(), expected_knots.maxCoeff() - expected_knots.mean()}};
  const double bounds[] = {-INFINITY, cluster.dose_percentiles[32], cluster.dose_percentiles[66], INFINITY};
  for (Index third = 0; third < 3; ++third) {
    const auto inside = block[kDose] >= bounds[third] - 1e-9 && block[kDose] <= bounds[third + 1] + 1e-9;
    histogram.add(block[kExpected], inside.select(weight, 0.0), block.rows, thirds[third]);
  }
}

void add_sureness(const Block& block, const Strip& weight, Matrix& tenths) {
  for (Index row = 0; row < block.rows; ++row)
    tenths(std::min(static_cast<Index>(block[kShare][row] * kTenths), kTenths - 1)) += weight[row];
}

// None where the model holds the covariates themselves, as their placebo is then zero.
Terms placebo_terms(const Cluster& cluster) { return cluster.model.uses(kCovariates) ? Terms{} : cluster.model.terms; }

// The sums that regress each covariate on the outcome model's terms, and those terms' rise through the middle half of
// the doses. It overwrites the block's dose.
void add_placebo(const Cluster& cluster, ModelMatrix& terms, Block& block, const Strip& weight, Matrix* own) {
  add_gram(terms.build(), weight, block.rows, own[kTermGram]);
  add_cross(terms.columns(), dose_design(block), weight, block.rows, own[kTermCross]);
  const Vector& doses = cluster.dose_percentiles;
  const Index tail = doses[74] - doses[24] > 1e-9 ? 24 : 0;
  const double low = doses[tail], high = doses[98 - tail], step = 1 / std::max(high - low, 1e-9);
  for (const auto& [dose, sign] : {std::pair{low, -step}, {high, step}}) {
    block[kDose].setConstant(dose);
    apply(cluster.curve.dose, block);
    add_cross(terms.build(), {&ones()}, sign * weight, block.rows, own[kTermRise]);
  }
}

BalanceSums balance_of(const Matrix* own) {
  Matrix expected(6, own[kLowThird].cols());
  expected << own[kLowThird], own[kLowThird + 1], own[kLowThird + 2];
  const Vector influence = Cholesky(symmetric(own[kTermGram])).solve(own[kTermRise] / (own[kPlainGram](0, 0) + 1e-300));
  return {symmetric(own[kPlainGram]),
          symmetric(own[kPlainGram]),
          symmetric(own[kBalancedGram]),
          square(own[kBalancedGram](0, 0)) / (own[kSquaredWeights](0) + 1e-300),
          expected,
          own[kSureness],
          (own[kTermCross].transpose() * influence).tail(own[kTermCross].cols() - 1)};
}

}  // namespace

Sums BalancePass::sum(Blocks& blocks) const {
  Sums sums;
  std::deque<ModelMatrix> designs;
  MembersWithin members(assignment, absorptions, {}, blocks, [&](Index c, Block& block) {
    Matrix* own = &sums[c * kBalanceSums];
    const Strip weight = block[kWeight] * block[kShare];
    Columns columns = dose_design(block);
    columns.push_back(&block[kDose]);
    add_gram(columns, weight, block.rows, own[kPlainGram]);
    members.subtract(c, block);
    apply(clusters[c].curve.dose, block);
    const Strip inverse = stabilised_weight(clusters[c], block);
    add_gram(columns, weight * inverse, block.rows, own[kBalancedGram]);
    own[kSquaredWeights](0) += (weight * block[kWeight] * inverse.square()).sum();
    add_sureness(block, weight, own[kSureness]);
    add_thirds(clusters[c], block, weight, own + kLowThird);
    if (!placebo_terms(clusters[c]).empty()) add_placebo(clusters[c], designs[c], block, weight, own);
  });
  const Index size = blocks.block().covariates + 2;
  const Matrix gram = Matrix::Zero(size, size), bins = Histogram::empty();
  for (Index c = 0; c < count_of(clusters); ++c) {
    const Index terms = count_of(
        designs.emplace_back(clusters[c].model.features, placebo_terms(clusters[c]), members.block(c)).columns());
    sums.insert(sums.end(), {gram, gram, Matrix::Zero(1, 1), Matrix::Zero(kTenths, 1), Matrix::Zero(terms, terms),
                             Matrix::Zero(terms, size - 1), Matrix::Zero(terms, 1), bins, bins, bins});
  }
  members.read_all();
  return sums;
}

std::vector<BalanceSums> balance_sums(const Rows& rows, const Summary& summary, const Table& like) {
  WithinDoses within{.clusters = summary.clusters};
  if (like.has_fixed_effects()) within = within_doses(rows, summary, like.id(kNestedEffect));
  BalancePass pass;
  pass.assignment = summary.assignment;
  pass.clusters = within.clusters;
  pass.absorptions = within.absorptions;
  const Sums sums = rows.sum(pass);
  std::vector<BalanceSums> balances;
  for (Index c = 0; c < count_of(summary.clusters); ++c) balances.push_back(balance_of(&sums[c * kBalanceSums]));
  for (Index c = 0; c < count_of(within.grams); ++c) balances[c].within_gram = within.grams[c];
  return balances;
}

std::vector<Matrix> dose_grams(Source& source, const Assignment& assignment) {
  Scaling scaling = scaling_of(draw_subsample(source, 0));
  for (Covariate& covariate : scaling.covariates) covariate.standardisation.scale *= covariate.binary ? 2 : 1;
  std::vector<Matrix> grams;
  for (const ClusterMoments& moments : cluster_moments({source, scaling}, assignment, {}))
    grams.push_back(moments.gram);
  return grams;
}

}  // namespace cldrf
