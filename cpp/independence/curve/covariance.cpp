#include "independence/curve/covariance.hpp"

#include <algorithm>
#include <span>

#include "algebra/least_squares.hpp"
#include "base/sort.hpp"
#include "rows/meat.hpp"

namespace cldrf::independence {
namespace {

constexpr Index kCovarianceParts = 8;  // fixed, so that sums do not depend on the threads
constexpr Index kAbsent = -1;

// A row's position among the caller's and among the sorted ones, and its unit.
struct Visit {
  Index row, sorted, unit;
};

// Unit by unit. A row outside the cluster counts only through the mixture.
std::vector<Visit> visits_of(const WeightedRows& rows, const Dependence& dependence) {
  std::vector<Visit> visits;
  std::vector<bool> outside(dependence.influence.rows(), true);
  const auto visit = [&](Index row, Index sorted) {
    visits.push_back({row, sorted, dependence.units.size() > 0 ? dependence.units(row) : count_of(visits)});
    if (!outside.empty()) outside[row] = false;
  };
  for (Index i = 0; i < count_of(rows.order); ++i) visit(rows.order[i], i);
  for (Index row = 0; row < count_of(outside); ++row) {
    if (outside[row]) visit(row, kAbsent);
  }
  if (dependence.units.size() > 0) sort_by(visits, [](const Visit& visit) { return visit.unit; });
  return visits;
}

// Sets the first strips to each row's influence on the fits' levels, then on their slopes.
void set_influence(const std::vector<LocalFit>& fits, const WeightedRows& rows, std::span<const Visit> visits,
                   Strips& strips) {
  Indices places;
  for (const Visit& visit : visits) places.push_back(std::max<Index>(visit.sorted, 0));
  const WeightedRows block = rows.subset(places);
  for (Index k = 0; k < count_of(fits); ++k) {
    const auto influence = fits[k].influence(block);
    for (Index i = 0; i < count_of(visits); ++i) {
      for (const Index j : {0, 1})
        strips[j * count_of(fits) + k][i] = visits[i].sorted == kAbsent ? 0 : influence[j][i];
    }
  }
}

enum CurveSum { kThroughMixture, kCurveMeat };

// The meat of the rows' influence on the curve and on the mixture, and the curve's Jacobian in the mixture's
// parameters.
Sums curve_sums(const std::vector<LocalFit>& fits, const WeightedRows& rows, const Dependence& dependence,
                std::span<const Visit> visits, Runtime& runtime) {
  const Index own = 2 * count_of(fits), parameters = dependence.influence.cols();
  Sums sums(kCurveMeat + Meat::place(Meat::kFurtherSums, 1));
  sums[kThroughMixture].setZero(own, parameters);
  std::vector<Strips> parts{zero_strips(own + parameters)};
  Strips gradient = zero_strips(parameters);
  const Columns columns = columns_of(parts[0]);
  const Sampling sampling{.with_units = dependence.units.size() > 0};
  Meat meat(parts, &sums[kCurveMeat], sampling);
  Block ids{.strips = zero_strips(kUnit + 1)};
  for (Index first = 0; first < count_of(visits); first += kBlockRows) {
    runtime.checkpoint();
    const auto block = visits.subspan(first, std::min(kBlockRows, count_of(visits) - first));
    set_influence(fits, rows, block, parts[0]);
    ids.rows = count_of(block);
    Strip present = Strip::Zero();
    for (Index i = 0; i < count_of(block); ++i) {
      ids[kUnit][i] = static_cast<double>(block[i].unit);
      present[i] = 1;
      for (Index j = 0; j < parameters; ++j) {
        parts[0][own + j][i] = dependence.influence(block[i].row, j);
        gradient[j][i] = dependence.gradient(block[i].row, j);
      }
    }
    meat.add({0}, ids, present);
    add_cross(std::span(columns).first(own), columns_of(gradient), present, count_of(block), sums[kThroughMixture]);
  }
  meat.finish({0});
  return sums;
}

}  // namespace

Matrix joint_covariance(const std::vector<LocalFit>& fits, const WeightedRows& rows, const Dependence& dependence,
                        Runtime& runtime) {
  const std::vector<Visit> visits = visits_of(rows, dependence);
  const auto bound = [&](Index part) {
    Index at = part * count_of(visits) / kCovarianceParts;
    while (at > 0 && at < count_of(visits) && visits[at].unit == visits[at - 1].unit) ++at;
    return at;
  };
  std::vector<Sums> parts(kCovarianceParts);
  runtime.parallel_for(kCovarianceParts, [&](Index part) {
    const auto own = std::span(visits).subspan(bound(part), bound(part + 1) - bound(part));
    parts[part] = curve_sums(fits, rows, dependence, own, runtime);
  });
  Sums sums;
  for (Sums& part : parts) add(sums, std::move(part));
  Matrix bread = Matrix::Identity(2 * count_of(fits), sums[kCurveMeat].cols());
  bread.rightCols(dependence.influence.cols()) = sums[kThroughMixture];
  return product(product(bread, symmetric(sums[kCurveMeat])), bread.transpose());
}

}  // namespace cldrf::independence
