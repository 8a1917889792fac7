#pragma once

#include "dose/model.hpp"
#include "rows/source.hpp"

namespace cldrf {

// The parameters of Algorithm 1 in Cerqua, Di Stefano and Mattera (2024). The partition is the rows' state.
struct PaperModel {
  Terms terms;
  std::vector<DoseModel> doses;
  std::vector<Vector> coefficients;
  CLDRF_FIELDS(terms, doses, coefficients)
};

// Sets the state: to the cluster that fits each row best with its own GPS, or without a model to the rows' labels.
// Returns each cluster's Gram matrix of dose_terms().
struct SeedPass final : Pass {
  Index clusters = 1;
  std::optional<PaperModel> model;
  bool whole_units = false;  // a panel unit goes where its rows fit best together, or where most are labelled
  CLDRF_FIELDS(clusters, model, whole_units)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return whole_units; }
};

// Moves each row to the cluster that fits it best with the GPS from its current one.
// Returns the changes in those Gram matrices, then the number of rows moved.
struct ReassignPass final : Pass {
  PaperModel model;
  bool whole_units = false;
  CLDRF_FIELDS(model, whole_units)

  Sums sum(Blocks& blocks) const override;
  bool by_unit() const override { return whole_units; }
};

// Returns each cluster's Gram matrix of the terms and the outcome, with the GPS from the model.
struct RegressPass final : Pass {
  PaperModel model;
  CLDRF_FIELDS(model)

  Sums sum(Blocks& blocks) const override;
};

}  // namespace cldrf
