// K becomes the product basis's part plus a ridge for what that misses. The dual of this programme is to minimise
//   c' precision c / 2 - c' target + sum(stiffness * max(g, 0)^2) / 2,  g = the basis's values at c,
// and then x = stiffness * max(g, 0). It is piecewise quadratic, so Newton's method ends in a few steps.
#include "independence/approximate/solver.hpp"

#include "independence/approximate/product_basis.hpp"

namespace cldrf::independence {
namespace {

constexpr int kMostNewtonSteps = 300;
constexpr double kRoughShare = 1e-2;  // of the residual; precision is wasted while points change sides
// For each row that a basis function stands for. With less, the dual is too stiff to settle.
constexpr double kLeastMissed = 1.5e-4;

struct DualPoint {
  Matrix coefficients;
  Array values;
};

class Dual {
 public:
  Dual(ProductBasis& basis, const Array& stiffness, double constant)
      : basis_(basis), stiffness_(stiffness), target_(Matrix::Zero(basis.covariates.size(), basis.dose.size())) {
    for (Index k = 0; k < target_.cols(); ++k) target_(0, k) = basis.dose.shares[k] / constant;
  }

  struct Minimum {
    Array x;
    double gap;
  };

  Minimum minimise() {
    DualPoint point =
        newton({Matrix::Zero(target_.rows(), target_.cols()), Array::Ones(stiffness_.size())}, kRoughShare);
    for (int step = 0; step < kMostNewtonSteps; ++step) {
      DualPoint next = newton(point, kRoughShare);
      if (gap(point, next) <= kGap) next = newton({next.coefficients, point.values}, 0);
      if (const double left = gap(point, next); left <= kGap) return {primal(next), left};
      point = descend(point, next);
    }
    throw InputError(kNotSettled);
  }

 private:
  Array primal(const DualPoint& point) const { return stiffness_ * point.values.max(0); }

  // After a step of Newton's, only a point that changed sides breaks the conditions for a minimum.
  double gap(const DualPoint& from, const DualPoint& to) const {
    return 2 * ((to.values > 0) != (from.values > 0)).select(to.values.abs(), 0).maxCoeff() / primal(to).sum();
  }

  DualPoint newton(const DualPoint& from, double share) {
    basis_.weigh((from.values > 0).select(stiffness_, 0));
    const Matrix coefficients = basis_.solve(target_, from.coefficients, share);
    return {coefficients, basis_.values(coefficients)};
  }

  DualPoint descend(const DualPoint& from, DualPoint to) const {
    const double before = objective(from);
    for (int halving = 0; halving < 30 && objective(to) > before; ++halving) {
      to = {(from.coefficients + to.coefficients) / 2, (from.values + to.values) / 2};
    }
    return to;
  }

  double objective(const DualPoint& point) const {
    return point.coefficients.cwiseProduct(basis_.precision_times(point.coefficients) / 2 - target_).sum() +
           (stiffness_ * point.values.max(0).square()).sum() / 2;
  }

  ProductBasis& basis_;
  Array stiffness_;
  Matrix target_;
};

}  // namespace

Solution solve_approximately(const Programme& programme, std::uint64_t seed, Runtime& runtime) {
  ProductBasis basis(programme, seed, runtime);
  const CovariateBasis& x = basis.covariates;
  const DoseBins& a = basis.dose;
  const double missed_dependence = x.mean_missed * a.mean_diagonal + a.mean_missed * (x.mean_diagonal - x.mean_missed);
  const double missed_margins = x.mean_missed * programme.covariate_share() + a.mean_missed * programme.dose_share();
  const double least_missed = kLeastMissed * programme.mass.sum() / (x.size() * a.size());
  const Array ridge = programme.ridge + std::max(missed_dependence + missed_margins, least_missed) / programme.mass;
  const auto [weights, gap] = Dual(basis, 1 / ridge, programme.constant()).minimise();
  const Array shares = weights / weights.sum();
  const double captured = 1 / weights.sum() - programme.constant() - (ridge * shares.square()).sum();
  const Array shifts = shares - programme.mass / programme.mass.sum();
  return {shares, captured + missed_dependence * shares.square().sum() + missed_margins * shifts.square().sum(), gap};
}

}  // namespace cldrf::independence
