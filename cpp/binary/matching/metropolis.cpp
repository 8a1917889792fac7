#include "binary/matching/metropolis.hpp"

#include "algebra/least_squares.hpp"
#include "base/random.hpp"

namespace cldrf::binary {
namespace {

constexpr int kFreedom = 5;
constexpr Index kPilotRounds = 3, kPilotDraws = 300, kWarmUp = 25;

// Points, their values, and the logarithms of their importance weights.
struct Proposed {
  Matrix points;
  std::vector<Vector> values;
  Array log_weights;
};

Proposed propose(const Density& density, const Normal& proposal, Index count, Random& random, Runtime& runtime) {
  const Index size = proposal.centre.size();
  const Matrix root = product(proposal.scale, Cholesky(proposal.scale).whitening().transpose());
  const auto normals = [&](Index length) -> Vector {
    return Vector::NullaryExpr(length, [&] { return random.normal(); });
  };
  Proposed proposed{Matrix(size, count), std::vector<Vector>(count), Array(count)};
  for (Index i = 0; i < count; ++i) {
    Vector student = normals(size);
    student /= std::sqrt(normals(kFreedom).squaredNorm() / kFreedom);
    proposed.points.col(i) = proposal.centre + times(root, student);
    proposed.log_weights[i] = (kFreedom + size) / 2.0 * std::log1p(student.squaredNorm() / kFreedom);
  }
  runtime.parallel_for(count, [&](Index i) {
    proposed.values[i] = density(proposed.points.col(i));
    proposed.log_weights[i] += proposed.values[i][0];
  });
  return proposed;
}

// The old proposal counts as a few points, so that one heavy weight cannot collapse the new.
Normal refitted(const Normal& old, const Proposed& pilot) {
  Vector weights = (pilot.log_weights - pilot.log_weights.maxCoeff()).max(-700).exp();
  weights /= weights.sum();
  const double trust = 1 / (1 + 2 * old.centre.size() * weights.squaredNorm());
  const Vector centre = trust * times(pilot.points, weights) + (1 - trust) * old.centre;
  const Matrix centred = pilot.points.colwise() - centre;
  return {centre, trust * product(centred * weights.asDiagonal(), centred.transpose()) + (1 - trust) * old.scale};
}

}  // namespace

Chains sample(const Density& density, Normal proposal, Index chains, Index draws, std::uint64_t seed,
              Runtime& runtime) {
  Random random(seed, 0);
  Chains all{Matrix(proposal.centre.size(), chains * draws), Matrix(density(proposal.centre).size(), chains * draws)};
  for (Index round = 0; round < kPilotRounds; ++round)
    proposal = refitted(proposal, propose(density, proposal, kPilotDraws, random, runtime));
  for (Index chain = 0; chain < chains; ++chain) {
    const Proposed proposed = propose(density, proposal, kWarmUp + draws, random, runtime);
    for (Index i = 0, current = 0; i < kWarmUp + draws; ++i) {
      if (std::log(random.uniform()) < proposed.log_weights[i] - proposed.log_weights[current]) current = i;
      if (i < kWarmUp) continue;
      all.points.col(chain * draws + i - kWarmUp) = proposed.points.col(current);
      all.values.col(chain * draws + i - kWarmUp) = proposed.values[current];
    }
  }
  return all;
}

}  // namespace cldrf::binary
