#include "binary/stages/regressions.hpp"

#include "algebra/least_squares.hpp"
#include "algebra/leverage.hpp"

namespace cldrf::binary {
namespace {

// A block's rows under both fitted stages.
struct Placed {
  Placed(const Block& block, const Gaussians& gaussians, const Indices& features, const Regressions& fitted)
      : outcome_weights(gaussians.clusters()) {
    gaussians.memberships(products_of(block, features, statistics), memberships);
    const auto in_own_arm = [&](const Vector& control, const Vector& treated) -> Strip {
      ByArm<Strip> sums;
      combine(columns_of(memberships), control.data(), sums[0]);
      combine(columns_of(memberships), treated.data(), sums[1]);
      return (block[kDose] > 0).select(sums[1], sums[0]);
    };
    expected = in_own_arm(fitted.coefficients[0], fitted.coefficients[1]);
    residual = block[kOutcome] - expected;
    for (Index k = 0; k < count_of(outcome_weights); ++k)
      outcome_weights[k] = in_own_arm(-fitted.inverse[0].col(k), fitted.inverse[1].col(k));
  }

  Strips statistics, memberships;
  Strips outcome_weights;  // the derivative of each cluster's effect by the row's outcome
  Strip expected, residual;
};

// The effects' derivatives by the mixture's natural parameters: a column for each effect.
Matrix mixture_slopes(const Rows& rows, const Gaussians& gaussians, const Indices& features,
                      const Regressions& fitted) {
  const Index clusters = gaussians.clusters();
  const Sums zeros{Matrix::Zero(gaussians.moments.rows(), clusters * clusters)};
  const Sums slopes = sum_blocks(rows, zeros, [&](const Block& block, Sums& sums) {
    const Placed placed(block, gaussians, features, fitted);
    const auto by_arm = [&](double control, double treated) { return control + (treated - control) * block[kDose]; };
    Strips derivatives;
    for (Index k = 0; k < clusters; ++k) {
      for (Index l = 0; l < clusters; ++l) {
        const Strip weight_gap = by_arm(-fitted.inverse[0](l, k), fitted.inverse[1](l, k)) - placed.outcome_weights[k];
        const Strip outcome_gap = by_arm(fitted.coefficients[0][l], fitted.coefficients[1][l]) - placed.expected;
        derivatives.push_back(placed.memberships[l] *
                              (weight_gap * placed.residual - placed.outcome_weights[k] * outcome_gap));
      }
    }
    add_cross(columns_of(placed.statistics), columns_of(derivatives), block[kWeight], block.rows, sums[0]);
  });
  return Matrix::Map(slopes[0].data(), gaussians.moments.size(), clusters);
}

Residuals stage_residuals(const Gaussians& gaussians, const Indices& features, const Regressions& fitted) {
  const Index clusters = gaussians.clusters();
  Matrix contrasts = Matrix::Zero(kArms * clusters, clusters);
  for (Index k = 0; k < clusters; ++k) contrasts(k, k) = -1, contrasts(clusters + k, k) = 1;
  return {contrasts, [&](const Block& block, Strips& design, Strip& weight, Strip& residual) {
            const Placed placed(block, gaussians, features, fitted);
            split_by_arm(block, columns_of(placed.memberships), design);
            weight = block[kWeight], residual = placed.residual;
          }};
}

}  // namespace

Regressions regress_on(const Rows& rows, const Gaussians& gaussians, const Indices& features) {
  const Index clusters = gaussians.clusters();
  const Sums zeros(kArms, Matrix::Zero(clusters + 1, clusters + 1));
  const Sums grams = sum_blocks(rows, zeros, [&, statistics = Strips()](const Block& block, Sums& sums) mutable {
    Strips columns;
    gaussians.memberships(products_of(block, features, statistics), columns);
    columns.push_back(block[kOutcome]);
    for (const int arm : {0, 1})
      add_gram(columns_of(columns), block[kWeight] * in_arm(block, arm), block.rows, sums[arm]);
  });
  Regressions fitted;
  for (const int arm : {0, 1}) {
    const Matrix gram = symmetric(grams[arm]).topLeftCorner(clusters, clusters);
    const Cholesky factor(gram);
    if (factor.rank() < clusters || gram.colwise().sum().minCoeff() < 1.5) {
      throw InputError(std::string("A cluster has almost no ") + (arm ? "treated rows" : "controls") +
                       " of its own, so its effect is unknown. Ask for fewer clusters, or use other features.");
    }
    fitted.coefficients[arm] = regress(grams[arm]).coefficients;
    fitted.inverse[arm] = factor.inverse();
  }
  const Matrix both = symmetric(grams[0] + grams[1]).topRows(clusters);
  fitted.mean_outcomes = both.col(clusters).cwiseQuotient(row_sums(both.leftCols(clusters)));
  return fitted;
}

Sandwich effect_errors(const Rows& rows, const MixtureFit& mixture, const Indices& features, const Regressions& fitted,
                       bool with_units) {
  const Gaussians& gaussians = mixture.gaussians;
  const Index clusters = gaussians.clusters(), size = gaussians.moments.rows();
  const Cholesky information(mixture.information, 1e-14);
  Matrix by_score = mixture_slopes(rows, gaussians, features, fitted);
  for (Index k = 0; k < clusters; ++k) by_score.col(k) = information.solve(by_score.col(k));
  const Vector centres = transposed_times(by_score, Vector::Map(gaussians.moments.data(), gaussians.moments.size()));
  std::optional<Residuals> residuals;
  if (with_units) residuals = stage_residuals(gaussians, features, fitted);
  return sandwich(rows, clusters, residuals, [&](const Block& block, Strips& influence) {
    const Placed placed(block, gaussians, features, fitted);
    Strip leverage = Strip::Zero(), through_mixture;
    for (Index k = 0; k < clusters; ++k) leverage += placed.outcome_weights[k] * placed.memberships[k];
    const Strip residual = placed.residual * (with_units ? ones() : hc2_factor(block[kWeight] * leverage.abs()));
    for (Index k = 0; k < clusters; ++k) {
      influence[k] = placed.outcome_weights[k] * residual - centres[k];
      for (Index l = 0; l < clusters; ++l) {
        combine(columns_of(placed.statistics), &by_score(l * size, k), through_mixture);
        influence[k] += placed.memberships[l] * through_mixture;
      }
      influence[k] *= block[kWeight];
    }
  });
}

}  // namespace cldrf::binary
