#pragma once

#include "algebra/leverage.hpp"
#include "rows/source.hpp"

namespace cldrf {

// Bell and McCaffrey's (2002) correction for few units. A unit pulls a regression towards itself, so its residuals are
// too small: they are multiplied by (I - H)^(-1/2), for its block H of the hat matrix. The same blocks give the degrees
// of freedom of some contrasts of the coefficients.
class UnitLeverage {
 public:
  // `gram` includes any penalty, and `weight` is that of all rows. Each column of `contrasts` is one.
  UnitLeverage(const Matrix& gram, double weight, const Matrix& contrasts, Matrix* sums);

  static Index sums_for(Index contrasts) { return kOverlaps + contrasts; }

  // Of the next block. A row enters the Gram matrix with `working_weight`, and the total with `weight`.
  void load(const Columns& design, const Columns& scores, const Strip& working_weight, const Strip& weight, Index rows);

  // Each row's part in the variance of each contrast, were the rows independent and their weights one.
  const Strips& variances() const { return variances_; }

  // Rows of the open unit.
  void add(Index begin, Index end);

  // A unit's sum of any equation is multiplied by `factor`, which is the correction for a mean. Its score first gains
  // `rest`, which is empty where the unit has too little leverage to matter.
  struct Correction {
    double factor;
    Vector rest;
  };
  // With `crossed`, the columns are centred among the units by effects that the Gram matrix does not show.
  Correction close(bool crossed = false);

  void finish();

  // Satterthwaite's, for each contrast. Zero if most of its variance is beyond sight, as some unit alone determines it.
  static Vector freedom(const Matrix* sums, Index contrasts);

 private:
  enum Sum { kMoments, kOverlaps };
  enum Moment { kVariance, kSeen, kSeenSquares, kMomentCount };

  void keep(Index begin, Index end);
  void fold();
  Vector corrected_score(double noise);

  Cholesky factor_;
  Leverage leverage_;
  Matrix colouring_;          // undoes the whitening
  Matrix solved_, whitened_;  // the contrasts
  double total_weight_;
  Matrix* sums_;

  Columns scores_;
  Strip leverages_, weights_;
  Strips design_, variances_;  // the first times the roots of the working weights
  Index rows_ = 0;

  // The open unit. Its rows are kept until they outnumber the columns, and from then on their Gram matrix.
  double trace_ = 0, weight_ = 0, squared_weight_ = 0;
  Vector variance_, score_;
  Matrix kept_, gram_;
  Index count_ = 0;

  std::vector<Matrix> pulls_;  // for each contrast, a row for each unit that is not yet in the sums
  Index waiting_ = 0;
};

}  // namespace cldrf
