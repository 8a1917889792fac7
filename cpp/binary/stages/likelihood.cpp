#include "binary/stages/likelihood.hpp"

#include "algebra/dense.hpp"
#include "algebra/softmax.hpp"
#include "base/random.hpp"
#include "base/sort.hpp"

namespace cldrf::binary {
namespace {

// Each cluster is given this much of a row that is spread as the whole data are, so that none collapses on a point.
constexpr double kPriorRows = 0.01;
constexpr Index kStarts = 12, kShortRun = 25, kFinalists = 3, kMostMixtureSteps = 300;
constexpr double kSettledMixture = 1e-9;  // the gain that a step promises, in log-likelihood

class Likelihood {
 public:
  Likelihood(const Rows& rows, const Indices& features) : rows_(rows), features_(features) {
    const auto [controls, treated] = arm_grams(rows, features);
    weight_ = controls(0, 0) + treated(0, 0);
    pooled_ = (controls + treated).topLeftCorner(count_of(features) + 1, count_of(features) + 1) / weight_;
  }

  const Matrix& pooled() const { return pooled_; }

  // EM. The fit has no information matrix.
  std::optional<MixtureFit> run(std::optional<Gaussians> gaussians, Index steps) const {
    for (; gaussians; --steps) {
      const Point point = at(*gaussians, false);
      if (steps == 0) return fit_at(point);
      gaussians = Gaussians::with(point.updated);
    }
    return std::nullopt;
  }

  // Newton's method, damped towards EM: with a damping of 1 the step is EM's own.
  std::optional<MixtureFit> climb(const Gaussians& start, Runtime& runtime) const {
    Point point = at(start, true);
    bool converged = false;
    double damping = 0.25;
    for (Index step = 0; step < kMostMixtureSteps && !converged; ++step) {
      runtime.checkpoint();
      const auto [next, gain] = newton_step(point, damping);
      auto trial = next ? std::optional(at(*next, true)) : std::nullopt;
      if (trial && trial->objective >= point.objective - 1e-13 * (weight_ + std::abs(point.objective))) {
        point = std::move(*trial);
        converged = weight_ * gain < kSettledMixture;
        damping /= 4;
      } else if (damping == 1) {
        break;
      } else {
        damping = std::clamp(4 * damping, 1e-4, 1.0);
      }
    }
    auto fit = fit_at(point);
    if (!fit) return fit;
    fit->information = weight_ * (point.complete - point.missing);
    fit->converged = converged;
    return fit;
  }

 private:
  struct Point {
    Gaussians gaussians;
    double log_likelihood, objective;  // the second has the prior
    Matrix updated;                    // the moments after a step of EM
    Matrix complete, missing;          // a row's information if its cluster were known, and the part lost as it is not
  };

  // Where the step leads, if that is a mixture, and the gain that it promises for each row.
  static std::pair<std::optional<Gaussians>, double> newton_step(const Point& point, double damping) {
    const Matrix& moments = point.gaussians.moments;
    const DefiniteFactor factor(point.complete - (1 - damping) * point.missing);
    if (!factor.exists()) return {};
    const Matrix change = point.updated - moments;
    const Vector gradient = Vector::Map(change.data(), change.size()), step = factor.solve(gradient);
    Matrix next = moments;
    Vector::Map(next.data(), next.size()) += times(point.complete, step);
    return {Gaussians::with(next), gradient.dot(step)};
  }

  Point at(const Gaussians& gaussians, bool with_curvature) const {
    const Index size = gaussians.moments.rows(), clusters = gaussians.clusters();
    Sums zeros{Matrix::Zero(1, 1), Matrix::Zero(size, clusters)};
    zeros.resize(2 + with_curvature * clusters * (clusters - 1) / 2, Matrix::Zero(size, size));
    const Sums all = sum_blocks(rows_, zeros, [&, statistics = Strips()](const Block& block, Sums& sums) mutable {
      const Columns columns = columns_of(products_of(block, features_, statistics));
      Strips shares;
      sums[0](0) += (block[kWeight] * gaussians.memberships(statistics, shares)).sum();
      add_cross(columns, columns_of(shares), block[kWeight], block.rows, sums[1]);
      for (Index k = 0, pair = 2; with_curvature && k < clusters; ++k) {
        for (Index l = 0; l < k; ++l)
          add_gram(columns, block[kWeight] * shares[k] * shares[l], block.rows, sums[pair++]);
      }
    });
    const Vector prior = kPriorRows * packed(pooled_);
    const double total = weight_ + clusters * kPriorRows;
    Point point{gaussians, all[0](0), all[0](0) + prior.dot(row_sums(gaussians.natural)),
                (all[1].colwise() + prior) / total};
    if (!with_curvature) return point;
    point.complete = gaussians.complete_information();
    point.missing = softmax_curvature(all.data() + 2, clusters, size) / total;
    return point;
  }

  // A cluster needs a few more rows than would fix its covariance and its two mean outcomes.
  std::optional<MixtureFit> fit_at(const Point& point) const {
    if (weight_ * point.gaussians.moments.row(0).minCoeff() < count_of(features_) + 5) return std::nullopt;
    return MixtureFit{point.gaussians, point.log_likelihood, weight_};
  }

  Rows rows_;
  const Indices& features_;
  double weight_;
  Matrix pooled_;  // the second moments of 1 and the features
};

// The first start nests the clusters about one mean, which finds those that differ only in spread. The others centre
// them on random rows.
std::optional<Gaussians> start_of(const Matrix& pooled, const Table& sample, const Scaling& scaling,
                                  const Indices& features, Index clusters, Index start, std::uint64_t seed) {
  Random random(seed, start);
  const Matrix covariance = pooled - product(pooled.col(0), pooled.row(0));
  Matrix moments(packed(pooled).size(), clusters);
  for (Index k = 0; k < clusters; ++k) {
    Vector centre = pooled.col(0);
    const Index row = random.below(sample.rows);
    for (Index j = 0; start > 0 && j < count_of(features); ++j)
      centre[j + 1] = scaling.covariates[features[j]].standardisation.standardise(sample.covariates[features[j]][row]);
    const double spread = start == 0 ? std::pow(4.0, k - (clusters - 1) / 2.0) : start % 2 ? 1 : 0.25;
    // Under the pooled covariance, which a wide gap stretches, distances across that gap would count for little.
    const Matrix shape = start == 0 ? covariance : Matrix(covariance.diagonal().asDiagonal());
    moments.col(k) = packed(spread * shape + product(centre, centre.transpose())) / clusters;
  }
  return Gaussians::with(moments);
}

void keep_best(std::vector<std::optional<MixtureFit>>& fits, Index most) {
  std::erase_if(fits, [](const auto& fit) { return !fit; });
  sort_by(fits, [](const auto& fit) { return -fit->log_likelihood; });
  fits.resize(std::min(count_of(fits), most));
}

}  // namespace

std::optional<MixtureFit> fit_gaussians(const Rows& rows, const Table& sample, const Indices& features, Index clusters,
                                        std::uint64_t seed, Runtime& runtime) {
  const Likelihood search(rows_of(sample, rows.scaling, runtime), features);
  std::vector<std::optional<MixtureFit>> fits(1 + kStarts * (clusters - 1));
  runtime.parallel_for(count_of(fits), [&](Index start) {
    fits[start] =
        search.run(start_of(search.pooled(), sample, rows.scaling, features, clusters, start, seed), kShortRun);
  });
  keep_best(fits, kFinalists);
  // Among many features a step of Newton's costs many of EM's, so EM goes further first.
  const Index further = clusters > 1 ? packed(search.pooled()).size() / 3 : 0;
  runtime.parallel_for(count_of(fits), [&](Index i) { fits[i] = search.run(fits[i]->gaussians, further); });
  keep_best(fits, kFinalists);
  runtime.parallel_for(count_of(fits), [&](Index i) { fits[i] = search.climb(fits[i]->gaussians, runtime); });
  keep_best(fits, 1);
  if (fits.empty()) return std::nullopt;
  return sample.rows == rows.source.count() ? fits[0] : Likelihood(rows, features).climb(fits[0]->gaussians, runtime);
}

}  // namespace cldrf::binary
