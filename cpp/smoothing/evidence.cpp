#include "smoothing/evidence.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

// A block leaves its family's variance only on this much more evidence, so that chance singles out few.
constexpr double kSparsity = 2;
constexpr double kNegligible = 0.02;  // a column's prior variance, over that of its estimate
constexpr double kMostVariance = 1e7, kLeastVariance = 1e-14;
constexpr double kLongestStride = 8;  // in plain steps
constexpr double kLongestStep = 3;    // in the log of a variance
constexpr double kSettled = 0.02;     // the gain in log-likelihood that all steps together promise

// The penalised columns and the response, once the free columns are regressed out.
struct Reduced {
  Indices columns;
  Matrix gram;
  double rows;
};

Reduced reduced(const Matrix& gram, double rows, const Priors& priors) {
  Indices free, rest;
  for (Index j = 0; j < count_of(priors.columns); ++j) (priors.columns[j].is_free() ? free : rest).push_back(j);
  rest.push_back(gram.rows() - 1);
  const Cholesky factor(submatrix(gram, free));
  Matrix cross(count_of(rest), count_of(free));
  for (Index j = 0; j < cross.cols(); ++j) {
    for (Index i = 0; i < cross.rows(); ++i) cross(i, j) = gram(rest[i], free[j]);
  }
  cross = factor.whiten_rows(cross);
  Reduced part{rest, submatrix(gram, rest) - product(cross, cross.transpose()), rows - factor.rank()};
  part.columns.pop_back();
  return part;
}

// The two sides of the evidence's derivative by each column's variance. They balance at the maximum.
struct Balance {
  Vector gain, cost;
  double noise;
};

// Columns with a negligible variance stay out of the factorisation, which is most of the work.
Balance balance_at(const Reduced& part, const Vector& variances, std::optional<double> noise, double least_squares) {
  const Index size = variances.size();
  Indices active;
  for (Index j = 0; j < size; ++j) {
    if (variances[j] * part.gram(j, j) > kNegligible) active.push_back(j);
  }
  Matrix precision = submatrix(part.gram, active);
  Vector cross(count_of(active));
  for (Index i = 0; i < cross.size(); ++i)
    precision(i, i) += 1 / variances[active[i]], cross[i] = part.gram(active[i], size);
  const Cholesky factor(precision, 1e-15);
  const Vector coefficients = factor.solve(cross), posterior = factor.inverse_diagonal();

  Vector scores = part.gram.col(size).head(size), cost = part.gram.diagonal().head(size).cwiseMax(0);
  double freedom = 0, squares = part.gram(size, size);
  for (Index i = 0; i < cross.size(); ++i) scores -= coefficients[i] * part.gram.col(active[i]).head(size);
  for (Index i = 0; i < cross.size(); ++i) {
    const double variance = variances[active[i]], spent = std::max(1 - posterior[i] / variance, 0.0);
    scores[active[i]] = coefficients[i] / variance;
    cost[active[i]] = spent / variance;
    freedom += spent;
    squares -= coefficients[i] * (cross[i] + coefficients[i] / variance);
  }
  const double variance = noise.value_or(std::max(squares, least_squares) / std::max(part.rows - freedom, 1.0));
  return {scores.cwiseAbs2() / variance, cost, variance};
}

// One variance's progress. Plain steps crawl, above all towards zero, so they lengthen while they keep their direction.
class Stride {
 public:
  // Returns about what the step adds to the log-likelihood.
  double step(double gain, double cost, double& variance) {
    if (variance == 0) return 0;
    const double move = std::log((gain + 1e-200) / (cost + 1e-200)), before = variance;
    length_ = move * last_ > 0 ? std::min(length_ * 1.5, kLongestStride) : std::max(length_ / 3, 1.0);
    last_ = move;
    variance = std::clamp(variance * std::exp(std::clamp(length_ * move, -kLongestStep, kLongestStep)), kLeastVariance,
                          kMostVariance);
    return (gain - cost) * (variance - before) / 2;
  }

 private:
  double length_ = 1, last_ = 0;
};

}  // namespace

double Priors::variance(const Column& column) const {
  const Block& block = blocks[column.block];
  return column.shape * (block.variance + families[block.family].variance);
}

Vector Priors::precisions() const {
  Vector precisions(count_of(columns));
  for (Index j = 0; j < precisions.size(); ++j) precisions[j] = columns[j].is_free() ? 0 : 1 / variance(columns[j]);
  return precisions;
}

double maximise_evidence(const Matrix& gram, double rows, std::optional<double> noise, Index steps, Priors& priors) {
  const Reduced part = reduced(gram, rows, priors);
  const Index size = count_of(part.columns), blocks = count_of(priors.blocks), families = count_of(priors.families);
  const double least_squares = 1e-13 * gram(gram.rows() - 1, gram.rows() - 1) + 1e-100;
  for (Index j = 0; j < size; ++j) priors.columns[part.columns[j]].information = part.gram(j, j);

  std::vector<Stride> strides(blocks + families);
  Vector variances(size);
  for (Index step = 0;; ++step) {
    for (Index j = 0; j < size; ++j) variances[j] = priors.variance(priors.columns[part.columns[j]]);
    const Balance balance = balance_at(part, variances, noise, least_squares);
    if (step == steps) return balance.noise;

    Vector gain = Vector::Zero(blocks + families), cost = gain;
    for (Index j = 0; j < size; ++j) {
      const Priors::Column& column = priors.columns[part.columns[j]];
      for (const Index at : {column.block, blocks + priors.blocks[column.block].family})
        gain[at] += column.shape * balance.gain[j] / column.noise, cost[at] += column.shape * balance.cost[j];
    }
    double promised = 0;
    for (Index b = 0; b < blocks; ++b) {
      double& variance = priors.blocks[b].variance;
      const Priors::Family& family = priors.families[priors.blocks[b].family];
      const double caution = family.caution + (family.variance > 0 ? kSparsity : 0);
      if (cost[b] > 0) promised += strides[b].step(gain[b] + family.least_gain / variance, caution * cost[b], variance);
    }
    for (Index f = 0, at = blocks; f < families; ++f, ++at)
      promised += strides[at].step(gain[at], priors.families[f].caution * cost[at], priors.families[f].variance);
    if (promised < kSettled) return balance.noise;
  }
}

}  // namespace cldrf
