#pragma once

#include "curves/curve.hpp"

namespace cldrf {

// An outcome model, split into functions of the dose and what multiplies each in a row.
struct Split {
  static constexpr Index kNone = -1;

  explicit Split(const OutcomeModel& model);

  std::vector<BasisFunction> basis;
  Terms multipliers{{}};  // the first is one, and the others are functions of the covariates
  Indices function_of;    // each term's, or none if it is noise
  Indices multiplier_of;
  Indices varying;  // the basis functions whose total multiplier differs between rows
};

// The outcome model for one block: its columns, and what it expects of each row at other doses.
class Counterfactuals {
 public:
  // `doses` are those that means() may be asked for.
  Counterfactuals(const OutcomeModel& model, const Block& block, const Vector& doses = {});

  // Brings all up to date with the block. Returns the terms' columns, with others after them.
  const Columns& build();

  const Split& split() const { return split_; }
  const Columns& columns() const { return matrix_.columns(); }
  const Columns& multipliers() const { return multipliers_; }

  // The total multiplier of each basis function that varies.
  const Strips& totals();

  // After totals(): each row's mean at one of the doses, its derivative by the linear predictor, and the GPS there.
  void means(Index dose, const DoseModel& model, Strip& mean, Strip& slope, Strip& gps) const;

  // Doses × basis functions, without the GPS.
  const Matrix& basis_at_doses() const { return basis_at_doses_; }

 private:
  const OutcomeModel& model_;
  const Block& block_;
  Vector doses_;
  Split split_;
  Terms all_;
  ModelMatrix matrix_;
  Columns multipliers_;
  std::vector<Columns> members_;  // of each total, with their coefficients
  std::vector<std::vector<double>> weights_;
  Strips totals_;
  Matrix basis_at_doses_, varying_at_doses_, fixed_at_doses_;  // the last by powers of the GPS
};

}  // namespace cldrf
