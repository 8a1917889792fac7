#include "algebra/newton.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {

void Newton::update(double objective, const Vector& gradient, const Matrix& curvature) {
  if (accepts(objective)) step(gradient, Cholesky(curvature).solve(gradient));
}

bool Newton::accepts(double objective) {
  if (evaluations_++ == 0 || objective >= objective_ - rules_.slack * (rules_.weight + std::abs(objective_))) {
    best_ = point_;
    objective_ = objective;
    share_ = std::min(share_ * rules_.regrow, 1.0);
    return true;
  }
  share_ /= rules_.shrink;
  stalled_ = share_ < rules_.least_share;
  point_ = best_ + share_ * step_;
  return false;
}

void Newton::step(const Vector& gradient, Vector full_step) {
  const double gain = gradient.dot(full_step);
  converged_ = gain < rules_.tolerance * rules_.weight;
  stalled_ = std::isnan(gain);
  step_ = std::move(full_step);
  step_ /= std::max(1.0, step_.lpNorm<Eigen::Infinity>() / rules_.longest_step);
  point_ = best_ + share_ * step_;
}

}  // namespace cldrf
