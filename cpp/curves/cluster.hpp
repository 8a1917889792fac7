#pragma once

#include "absorption/within.hpp"
#include "curves/curve.hpp"
#include "membership/cluster_moments.hpp"

namespace cldrf {

// One cluster's fitted models.
struct Cluster {
  ClusterSize size;
  Vector dose_percentiles;  // the 1st to the 99th
  OutcomeModel model;
  double noise = 0;  // the residuals' deviation, or with a link the root of the dispersion
  Curve curve;
  // Stretches of the dose, without their ends, near which most of the cluster's rows have no counterpart.
  std::vector<std::array<double, 2>> unsupported;
  CLDRF_FIELDS(size, dose_percentiles, model, noise, curve, unsupported)
};

// How a curve's coefficients follow from the outcome model's, and from averages over the rows. Under the identity link
// those are of Counterfactuals::totals(). Under another they are of the rows' means at some doses.
struct Averaging {
  Vector doses;
  Vector averages;
  Matrix by_model, by_averages;  // the coefficients' derivatives
  CLDRF_FIELDS(doses, averages, by_model, by_averages)
};

// A cluster, and what its intervals need beside.
struct Estimate {
  Cluster cluster;
  Taper taper;
  Matrix curvature;         // the Gram matrix of its terms, with the ridge
  Vector ridge, shrinkage;  // as in PenalisedFit
  Averaging averaging;
  std::optional<Absorption> absorption;
  OutcomeModel outline;    // a few of the terms, fitted alone: a cheap guide to which rows are influential
  Vector outline_squares;  // the sums of their squares
  double outline_noise = 0;
  CLDRF_FIELDS(cluster, taper, curvature, ridge, shrinkage, averaging, absorption, outline, outline_squares,
               outline_noise)
};

}  // namespace cldrf
