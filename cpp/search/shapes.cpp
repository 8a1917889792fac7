#include "search/shapes.hpp"

#include "algebra/least_squares.hpp"
#include "rows/labels.hpp"
#include "search/constants.hpp"
#include "terms/vocabulary.hpp"

namespace cldrf {

Shapes::Shapes(const Subsample& sample, const Fitted& fit, const Placement& placed)
    : fit_(fit), members_(Eigen::ArrayXXd::Zero(kDoseBins, placed.scale.cols())), scales_(members_) {
  const Form& form = fit.mixture.form;
  const Labels bins = by_rank(orientation(sample, kDose) * sample.column(kDose), kDoseBins);
  const auto add_by_bin = [&](const auto& values, Index first, auto&& sums) {
    for (Index row = 0; row < values.size(); ++row) sums[bins[first + row]] += placed.weight[first + row] * values[row];
  };
  for (Index k = 0; k < form.components; ++k)
    add_by_bin(placed.posterior.col(k), 0, members_.col(k)), add_by_bin(placed.scale.col(k), 0, scales_.col(k));
  const Array in_bin = members_.rowwise().sum() + 1e-100;
  scales_.colwise() /= in_bin;

  // A term's factor in the dose is averaged over a bin, and its other factor over a component.
  Terms of_dose, others;
  for (const Term& term : form.mean()) of_dose.push_back({term.dose_part()}), others.push_back(term.other_part());
  Matrix by_bin = Matrix::Zero(kDoseBins, count_of(others)),
         by_component = Matrix::Zero(by_bin.cols(), form.components);
  Blocks blocks = sample.blocks();
  for (Design dose(of_dose, blocks.block()), other(others, blocks.block()); blocks.next();) {
    const Index first = blocks.row(), rows = blocks.block().rows;
    const Columns &dose_columns = dose.build(), &other_columns = other.build();
    for (Index j = 0; j < by_bin.cols(); ++j) {
      add_by_bin(dose_columns[j]->head(rows), first, by_bin.col(j));
      const Array weighted = placed.weight.segment(first, rows) * other_columns[j]->head(rows);
      for (Index k = 0; k < form.components; ++k)
        by_component(j, k) += (weighted * placed.posterior.col(k).segment(first, rows)).sum() / fit.moments.sizes[k];
    }
  }
  const std::vector<Coefficient> coefficients = coefficients_of(form);
  gradients_.assign(form.components, Matrix::Zero(kDoseBins, form.scales_at()));
  for (Index k = 0; k < form.components; ++k) {
    for (Index at = 0; at < form.scales_at(); ++at) {
      if (const auto [j, owner] = coefficients[at]; owner == k || owner == Coefficient::kShared)
        gradients_[k].col(at) = by_component(j, k) * by_bin.col(j).array() / in_bin;
    }
  }
  const Matrix gram = joint_gram(fit.moments, coefficients);
  covariance_ = Cholesky(gram.topLeftCorner(form.scales_at(), form.scales_at())).inverse();
}

Shapes::Curve Shapes::curve_of(const Indices& components) const {
  Curve curve{Array::Zero(kDoseBins), Array::Zero(kDoseBins), Matrix::Zero(kDoseBins, covariance_.rows())};
  for (const Index k : components) curve.shares += members_.col(k);
  for (Index bin = 0, last = -1; bin < kDoseBins; ++bin) {
    if (!(curve.shares[bin] > 0)) continue;  // tied doses leave bins empty
    for (Index i = 0; last >= 0 && i < count_of(components); ++i) {
      const Index k = components[i];
      const double share = (members_(last, k) + members_(bin, k)) / (curve.shares[last] + curve.shares[bin]);
      curve.gradient.row(bin) += share * (curve.gradient.row(last) + gradients_[k].row(bin) - gradients_[k].row(last));
    }
    last = bin;
  }
  const double size = curve.shares.sum();
  curve.shares /= size;
  Vector level = -transposed_times(curve.gradient, curve.shares);
  for (const Index k : components) {
    curve.scales += members_.col(k).sum() / size * scales_.col(k);
    level += transposed_times(gradients_[k], members_.col(k) / size);
  }
  curve.gradient.rowwise() += level.transpose();
  return curve;
}

double Shapes::divergence(const Indices& first, const Indices& second) const {
  const Curve a = curve_of(first), b = curve_of(second);
  const Array both = a.shares.min(b.shares);
  if (both.sum() == 0) return 0;
  const Vector coefficients = fit_.mixture.parameters.head(covariance_.rows());
  Matrix gradient = b.gradient - a.gradient;
  const Array gap = gradient * coefficients;
  double deviation = deviation_of(gap, both);
  if (const auto& logarithm = fit_.mixture.form.logarithm) {
    // Curves that are parallel on the outcome's own scale are alike too.
    const Array low = logarithm->standardisation.scale * (a.gradient * coefficients),
                step = logarithm->standardisation.scale * gap + 1e-100, unit = low.exp() * step.expm1() / step;
    deviation = std::min(deviation, deviation_of(gap * unit, both) / mean_of(unit, both));
  }
  for (auto column : gradient.colwise()) column.array() -= mean_of(column, both);
  const double error = mean_of((product(gradient, covariance_).array() * gradient.array()).rowwise().sum(), both);
  const bool sure = square(deviation) > error * std::log(fit_.moments.weight());
  return sure ? deviation / mean_of(a.scales.max(b.scales), both) : 0;
}

bool Shapes::fits_in(Index component, Index cluster, const Indices& cluster_of) const {
  Indices others = up_to(count_of(cluster_of));
  std::erase_if(others, [&](Index k) { return k == component || cluster_of[k] != cluster; });
  return others.empty() || divergence({component}, others) <= kMaterial;
}

}  // namespace cldrf
