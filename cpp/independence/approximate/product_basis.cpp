#include "independence/approximate/product_basis.hpp"

#include "algebra/conjugate_gradients.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kFeatureRows = 256;

// A bin costs by the cube of the features, so with few of them the dose is resolved finely.
double bins_wanted(Index points, Index features) {
  return std::min(48 * std::max(std::pow(points / 5e5, 0.25), 1.0) * square(256.0 / features), 8192.0);
}

}  // namespace

ProductBasis::ProductBasis(const Programme& programme, std::uint64_t seed, Runtime& runtime)
    : covariates(programme, seed, runtime),
      dose(programme, bins_wanted(programme.size(), covariates.size())),
      programme_(programme),
      runtime_(runtime),
      weights_(Array::Zero(programme.size())),
      gram_(dose.size(), Matrix::Zero(covariates.size(), covariates.size())) {}

Array ProductBasis::values(const Matrix& coefficients) const {
  Array values(programme_.size());
  runtime_.parallel_for(count_of(gram_), [&](Index k) {
    for (Index first = dose.starts[k]; first < dose.starts[k + 1]; first += kFeatureRows) {
      runtime_.checkpoint();
      const Index rows = std::min(kFeatureRows, dose.starts[k + 1] - first);
      values.segment(first, rows) =
          times(covariates(programme_.covariates.middleRows(first, rows)), coefficients.col(k));
    }
  });
  return values;
}

void ProductBasis::weigh(const Array& weights) {
  if (banded_ && (weights == weights_).all()) return;
  runtime_.parallel_for(count_of(gram_), [&](Index k) {
    for (const double sign : {1, -1}) {
      Indices changed;
      for (Index i = dose.starts[k]; i < dose.starts[k + 1]; ++i) {
        if (sign * (weights(i) - weights_(i)) > 0) changed.push_back(i);
        if (count_of(changed) < kFeatureRows && i + 1 < dose.starts[k + 1]) continue;
        if (!changed.empty()) add_to_gram(k, changed, (weights(changed) - weights_(changed)).abs(), sign);
        changed.clear();
      }
    }
  });
  weights_ = weights;
  factor();
}

void ProductBasis::add_to_gram(Index bin, const Indices& points, const Array& weights, double sign) {
  runtime_.checkpoint();
  Matrix features = covariates(programme_.covariates(points, Eigen::placeholders::all));
  features.array().colwise() *= weights.sqrt().eval();
  add_crossproduct(features, gram_[bin], sign);
}

Matrix ProductBasis::gram_times(const Matrix& coefficients) const {
  Matrix product(coefficients.rows(), coefficients.cols());
  for (Index k = 0; k < dose.size(); ++k)
    product.col(k) = gram_[k].selfadjointView<Eigen::Lower>() * coefficients.col(k);
  return product;
}

// But for the centring of the dose, the system is block tridiagonal. A few conjugate gradient steps add that.
void ProductBasis::factor() {
  banded_.emplace(dose.bound(0) * covariates.precision + gram_[0]);
  for (Index k = 1; k < dose.size(); ++k) {
    runtime_.checkpoint();
    banded_->append(-dose.links[k] * covariates.precision, dose.bound(k) * covariates.precision + gram_[k]);
  }
}

Matrix ProductBasis::solve(const Matrix& target, const Matrix& start, double share) const {
  const auto shaped = [&](const Vector& x) -> Matrix { return Matrix::Map(x.data(), target.rows(), target.cols()); };
  const auto flat = [](const Matrix& x) -> Vector { return Vector::Map(x.data(), x.size()); };
  const auto times = [&](const Vector& x) -> Vector {
    runtime_.checkpoint();
    return flat(precision_times(shaped(x)) + gram_times(shaped(x)));
  };
  const auto precondition = [&](const Vector& x) -> Vector { return flat(banded_->solve(shaped(x))); };
  const Vector residual = flat(target) - times(flat(start));
  const double tolerance = std::max(share * residual.lpNorm<Eigen::Infinity>(), 1e-11 * target.norm());
  return start + shaped(conjugate_gradients(times, precondition, residual, tolerance));
}

}  // namespace cldrf::independence
