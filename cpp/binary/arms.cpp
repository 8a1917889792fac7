#include "binary/arms.hpp"

#include "algebra/least_squares.hpp"
#include "rows/subsample.hpp"

namespace cldrf::binary {

Scaling scaling_for(Source& source) {
  Scaling scaling = scaling_of(draw_subsample(source, 0));
  scaling.dose = {};
  return scaling;
}

Columns design_of(const Block& block, const Indices& covariates) {
  Columns design{&ones()};
  for (const Index j : covariates) design.push_back(&block[kCovariates + j]);
  return design;
}

void split_by_arm(const Block& block, const Columns& columns, Strips& design) {
  design.clear();
  for (const int arm : {0, 1}) {
    for (const Strip* column : columns) design.push_back(*column * in_arm(block, arm));
  }
}

const Strips& products_of(const Block& block, const Indices& covariates, Strips& products) {
  const Columns z = design_of(block, covariates);
  products.resize(z.size() * (z.size() + 1) / 2);
  for (Index b = 0, at = 0; b < count_of(z); ++b) {
    for (Index a = b; a < count_of(z); ++a) products[at++] = *z[a] * *z[b];
  }
  return products;
}

ByArm<Matrix> arm_grams(const Rows& rows, const Indices& covariates,
                        const std::function<Strip(const Block&)>& weight_of) {
  const Index size = count_of(covariates) + 3;
  const Sums grams = sum_blocks(rows, Sums(kArms, Matrix::Zero(size, size)), [&](const Block& block, Sums& sums) {
    Columns z = design_of(block, covariates);
    z.insert(z.end(), {&block[kDose], &block[kOutcome]});
    const Strip weight = weight_of ? weight_of(block) : block[kWeight];
    for (const int arm : {0, 1}) add_gram(z, weight * in_arm(block, arm), block.rows, sums[arm]);
  });
  return {symmetric(grams[0]), symmetric(grams[1])};
}

Independent independent(const Rows& rows, const Indices& covariates) {
  const auto [controls, treated] = arm_grams(rows, covariates);
  const Cholesky factor(controls + treated);
  Indices kept, columns{0};
  for (Index j = 0; j < count_of(covariates); ++j) {
    if (factor.keeps(j + 1)) kept.push_back(covariates[j]), columns.push_back(j + 1);
  }
  columns.insert(columns.end(), {controls.rows() - 2, controls.rows() - 1});
  return {kept, {submatrix(controls, columns), submatrix(treated, columns)}};
}

}  // namespace cldrf::binary
