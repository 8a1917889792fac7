#include "binary/matching/process.hpp"

#include "binary/matching/basis.hpp"
#include "binary/matching/grams.hpp"
#include "binary/matching/marginal.hpp"
#include "binary/matching/metropolis.hpp"

namespace cldrf::binary {
namespace {

constexpr double kHarmlessShift = 0.25;  // in standard errors: a 95% interval then still covers 94%

// The model at its mode, fitted to some of the controls. The others' outcomes are zero.
struct Peak {
  Peak(const Process& process, const Matrix& fitted, const ProcessGrams& grams, Runtime& runtime)
      : marginal(process, fitted, grams.treated) {
    const auto count = [at = process.intercept_at()](const Matrix& gram) { return gram(at, at); };
    const double controls = count(grams.zeros) + count(grams.others), zero = process.scaling.outcome.standardise(0.0);
    share = count(fitted) / controls;
    Vector start = Vector::Zero(process.dimensions() + 2);
    start.tail(2) << -1, -0.2;
    around = laplace(std::cref(marginal), start, runtime);
    const Vector values = marginal(around.centre);
    untreated = zero + share * (values[1] - zero);
    treated_variance = marginal.treated_variance(around.centre, share);
    variance = square(share * values[2]) + treated_variance / count(grams.treated) +
               square(values[1] - zero) * share * (1 - share) / controls;
  }

  Marginal marginal;
  Normal around;
  double share, untreated, treated_variance;
  double variance;  // of the effect
};

// The model has one noise for all rows. This is what the sandwich adds to the variance of its average over the treated,
// if the controls that resemble them are the noisier.
double excess_variance(const Rows& rows, const Process& process, const Peak& whole) {
  const Marginal::Influence influence = whole.marginal.influence(whole.around.centre);
  const Sums excess =
      sum_blocks(rows, {Matrix::Zero(1, 1)}, [&, basis = Basis(process)](const Block& block, Sums& sums) mutable {
        const Strip controls = block[kWeight] * in_arm(block, 0);
        if (controls.sum() == 0) return;
        const Columns columns = basis.update(block);
        Strip weight, residual;
        combine(columns, influence.weight.data(), weight);
        combine(columns, influence.residual.data(), residual);
        sums[0](0) += (controls * weight.square() * (residual.square() - influence.noise)).sum();
      });
  return std::max(excess[0](0), 0.0);
}

Peak chosen_peak(const Process& process, const ProcessGrams& grams, const Peak& whole, Runtime& runtime) {
  if (grams.zeros.isZero(0)) return whole;
  const Peak apart(process, grams.others, grams, runtime);
  return square(apart.untreated - whole.untreated) < square(kHarmlessShift) * whole.variance ? apart : whole;
}

}  // namespace

ProcessDraws sample_process(const Table& table, const Process& process, Index chains, Index draws, std::uint64_t seed,
                            Runtime& runtime) {
  LocalSource source(table, runtime);
  Scaling scaling = process.scaling;
  scaling.outcome = {};
  const Rows rows{source, scaling};
  const ProcessGrams grams = process_grams(rows, process);
  const Peak whole(process, grams.zeros + grams.others, grams, runtime),
      peak = chosen_peak(process, grams, whole, runtime);
  runtime.announce("Sampling");
  const Chains sampled = sample(std::cref(peak.marginal), peak.around, chains, draws, seed, runtime);
  // The chosen effect never strays far from that of the model of all controls, so it is as uncertain.
  const double lacking = std::max(whole.variance + excess_variance(rows, process, whole) - peak.variance, 0.0);
  const Vector variances = sampled.values.row(2).array().square() + lacking / square(peak.share);
  return {sampled.points.array().exp(), sampled.values.row(1), variances.cwiseSqrt(), peak.treated_variance,
          peak.share < 1};
}

}  // namespace cldrf::binary
