#include "estimators/fittable.hpp"

#include "algebra/least_squares.hpp"
#include "membership/dosing.hpp"

namespace cldrf {
namespace {

void require_rows(const ClusterMoments& moments, const std::string& name, const Specification& specification) {
  const Cholesky factor(moments.gram);
  const Index terms = specification.powers ? count_of(*specification.powers) : 2, dose = moments.gram.rows() - 1;
  const Index needed =
      specification.adjustment != Adjustment::kThroughGps ? dose + terms + 1 : std::max(dose, terms + 1) + 1;
  // A covariate that is constant in the cluster costs it no row.
  const Index spared = moments.size.rows > factor.rank() + 0.5 ? dose + 1 - factor.rank() : 0;
  if (!(moments.size.rows > needed - spared - 1e-6)) {
    throw InputError("Too few rows in " + name + ": it has " + std::to_string(std::lround(moments.size.rows)) +
                     " and needs " + std::to_string(needed) + ". Use fewer clusters, groups or covariates.");
  }
  if (!factor.keeps(dose)) {
    throw InputError(
        "The dose does not vary in " + name +
        " once the covariates are known, so it has no curve. Use fewer clusters or groups, or leave its rows out.");
  }
}

}  // namespace

void require_fittable(const Clusters& clusters, const Specification& specification) {
  for (Index c = 0; c < count_of(clusters.moments); ++c)
    require_rows(clusters.moments[c], clusters.names[c], specification);
}

void require_dose_within_effects(const Estimate& estimate, const std::string& name) {
  const Terms& terms = estimate.cluster.model.terms;
  const Index dose = std::ranges::find_if(terms, &Term::of_dose_alone) - terms.begin();
  if (!estimate.absorption || dose == count_of(terms)) return;
  Indices straight = up_to(count_of(terms));
  std::erase_if(straight, [&](Index j) {
    return estimate.ridge[j] > 0 || terms[j].first.feature >= 0 || terms[j].first.slot == kDose;
  });
  straight.push_back(dose);
  if (!Cholesky(submatrix(estimate.curvature, straight)).keeps(count_of(straight) - 1)) {
    throw InputError("The dose does not vary in " + name +
                     " once the fixed effects and the covariates are known, so it has no curve. If it is set for each "
                     "level of a column, give that column as correlated_within instead.");
  }
}

std::vector<DoseModel> dose_models_of(const Study& study, const Clusters& clusters, Family family, bool corrected) {
  Sums grams;
  std::vector<double> counts;
  for (const ClusterMoments& moments : clusters.moments) {
    grams.push_back(moments.gram);
    if (corrected) counts.push_back(moments.size.rows);
  }
  return fit_doses(study.rows, clusters.assignment, family, grams, counts);
}

}  // namespace cldrf
