#pragma once

#include "mixture/posterior.hpp"

namespace cldrf {

// How the odds of lying at one point mass differ between components. The gate is fitted to the other rows, so such a
// row's posterior is its prior times these odds.
struct LogOdds {
  Vector shares;                 // log odds of each component
  std::array<double, 2> pull{};  // of the point mass's signed and absolute distance from the mean, as under censoring
  Vector common;                 // log odds of all components alike: on one, the dose, its square and the covariates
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

// `sample` holds all kinds of rows.
PointMasses fit_point_masses(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of);

// What BIC charges for saying which rows lie at a point mass.
double cost_of_point_mass(const Subsample& sample, const Mixture& mixture, const Indices& cluster_of, Index mass);

// Sets the posterior of the block's rows that lie at point mass `mass`.
void place_point_mass(const Posterior& step, const Block& block, double mass, const LogOdds& log_odds,
                      Strips& posterior);

}  // namespace cldrf
