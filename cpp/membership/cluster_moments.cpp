#include "membership/cluster_moments.hpp"

namespace cldrf {
namespace {

enum ClusterMomentSum { kTotals, kDoseGram, kDoseHistogram, kClusterMomentSums };

}  // namespace

Sums ClusterMomentPass::sum(Blocks& blocks) const {
  const Index size = blocks.block().covariates + 2;
  Sums sums;
  for (Index c = 0; c < assignment.clusters(); ++c) {
    sums.insert(sums.end(), {Matrix::Zero(4, 1), Matrix::Zero(size, size), Histogram::empty()});
  }
  Members(assignment, blocks, [&](Index cluster, Block& block) {
    Matrix* own = &sums[cluster * kClusterMomentSums];
    const Strip weight = block[kWeight] * block[kShare];
    own[kTotals] += Eigen::Vector4d(block[kShare].head(block.rows).sum(), (weight * block[kWeight]).sum(),
                                    (weight * block[kOutcome]).sum(), (weight * block[kShare]).sum());
    Columns columns = dose_design(block);
    columns.push_back(&block[kDose]);
    add_gram(columns, weight, block.rows, own[kDoseGram]);
    histogram.add(block[kDose], weight, block.rows, own[kDoseHistogram]);
  }).read_all();
  return sums;
}

std::vector<ClusterMoments> cluster_moments(const Rows& rows, const Assignment& assignment,
                                            const Histogram& histogram) {
  ClusterMomentPass pass;
  pass.assignment = assignment;
  pass.histogram = histogram;
  const Sums sums = rows.sum(pass);
  std::vector<ClusterMoments> moments;
  for (Index c = 0; c < assignment.clusters(); ++c) {
    const Matrix* own = &sums[c * kClusterMomentSums];
    const Matrix& totals = own[kTotals];
    const double weight = own[kDoseGram](0, 0) + 1e-300;
    moments.push_back(
        {{totals(0), weight, weight / (totals(1) + 1e-300) * weight, totals(2) / weight, totals(3) / weight},
         symmetric(own[kDoseGram]),
         Distribution(own[kDoseHistogram])});
  }
  return moments;
}

}  // namespace cldrf
