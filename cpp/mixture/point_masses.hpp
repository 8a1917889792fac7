#pragma once

#include "mixture/posterior.hpp"

namespace cldrf {

// A logistic regression, within each component, of whether a row lies at one point mass. The gate is fitted to the
// other rows, so such a row's posterior is its prior times these odds.
struct LogOdds {
  Vector shares;                 // each component's intercept
  std::array<double, 2> pull{};  // slopes on its signed and absolute distance from the mean, as under censoring
  Vector common;                 // for all components: an intercept, and slopes on the dose, its square and covariates
  CLDRF_FIELDS(shares, pull, common)
};

// The ends of the profile-likelihood interval for one cluster's log odds.
struct ProfileBounds {
  Index mass = 0;
  std::array<LogOdds, 2> extremes;
  CLDRF_FIELDS(mass, extremes)
};

struct PointMasses {
  std::vector<LogOdds> log_odds;  // one for each of the recording's point masses
  std::vector<ProfileBounds> profile_bounds;
  CLDRF_FIELDS(log_odds, profile_bounds)
};

// `sample` includes the rows at the point masses.
PointMasses fit_point_masses(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of);

// What BIC charges for saying which rows lie at a point mass.
double cost_of_point_mass(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of, Index mass);

// Sets the posterior of the block's rows whose outcome is `mass`.
void place_point_mass(const Posterior& step, const Block& block, double mass, const LogOdds& log_odds,
                      Strips& posterior);

}  // namespace cldrf
