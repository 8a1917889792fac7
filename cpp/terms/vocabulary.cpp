#include "terms/vocabulary.hpp"

#include <map>

#include "algebra/least_squares.hpp"

namespace cldrf {
namespace {

constexpr Index kMostCurved = 6, kMostModifiers = 10, kMostProducts = 10;
constexpr Index kWidestRung = 12;
constexpr Index kAlwaysSearched = 40;  // covariates; any more must earn their place

template <class Item>
using Ranking = std::vector<std::pair<double, Item>>;

template <class Item>
std::vector<Item> top(Ranking<Item> ranking, Index most) {
  if (count_of(ranking) > most) {
    std::stable_sort(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
    ranking.resize(most);
  }
  std::vector<Item> items;
  for (const auto& entry : ranking) items.push_back(entry.second);
  return items;
}

// Squared score statistics for adding a product of two variables, or a cube, to the pooled linear regression.
// Variable 0 is the dose.
struct Promise {
  Matrix products;
  Vector cubes;
  Vector lines;  // each covariate's squared t statistic in that regression
};

Promise promise_of(const Subsample& sample) {
  const Index size = count_of(sample.scaling.covariates) + 1;
  const Terms terms = joined(intercept_and_covariates(size - 1), {linear(kDose), linear(kOutcome)});
  Matrix gram = Matrix::Zero(size + 2, size + 2);
  Blocks first = sample.blocks(), second = sample.blocks();
  for (Design design(terms, first.block()); first.next();) {
    first.block()[kOutcome] = first.block()[kOutcome].max(-5.0).min(5.0);
    add_gram(design.build(), first.block()[kWeight], first.block().rows, gram);
  }
  Vector to_residual = Vector::Ones(size + 2);
  const Regression pooled = regress(gram);
  to_residual.head(size + 1) = -pooled.coefficients;
  const Array errors =
      Cholesky(gram.topLeftCorner(size + 1, size + 1)).inverse_diagonal() * pooled.squares / gram(0, 0);
  const Vector lines = (pooled.coefficients.array().square() / (errors + 1e-300)).segment(1, size - 1);
  Matrix scores = Matrix::Zero(size, size), variances = scores;
  Array cubes = Array::Zero(size), cube_variances = cubes;
  Strips values(size), squares(size);
  Strip residual;
  for (Design design(terms, second.block()); second.next();) {
    Block& block = second.block();
    block[kOutcome] = block[kOutcome].max(-5.0).min(5.0);
    combine(design.build(), to_residual.data(), residual);
    residual *= block[kWeight];
    for (Index j = 0; j < size; ++j) {
      values[j] = block[j == 0 ? kDose : kCovariates + j - 1].max(-4.0).min(4.0);
      squares[j] = values[j].square();
      const Strip score = residual * values[j] * (squares[j] - 3);
      cubes[j] += score.sum();
      cube_variances[j] += score.square().sum();
    }
    add_gram(columns_of(values), residual, block.rows, scores);
    add_gram(columns_of(squares), residual.square(), block.rows, variances);
  }
  return {scores.array().square() / (variances.array() + 1e-300), cubes.square() / (cube_variances + 1e-300), lines};
}

// Every product of a term from each, and their average promise.
std::pair<double, Terms> crossed(const Terms& earlier, const Terms& later, const Promise& promise) {
  const auto index = [](const Term& term) { return term.first.slot == kDose ? 0 : term.first.slot - kCovariates + 1; };
  std::pair<double, Terms> products;
  for (const Term& a : earlier) {
    for (const Term& b : later) {
      products.first += promise.products(index(b), index(a)) / (earlier.size() * later.size());
      products.second.push_back({a.first, b.first});
    }
  }
  return products;
}

// A category's indicators go together, or the answer would depend on which level is the reference. They are known,
// however they were made, as neighbours of which no row has two.
std::vector<Terms> every_variable(const Subsample& sample) {
  std::vector<Terms> variables;
  Eigen::ArrayX<bool> taken;
  Index slot = kCovariates;
  for (const Covariate& covariate : sample.scaling.covariates) {
    Eigen::ArrayX<bool> has = Eigen::ArrayX<bool>::Ones(sample.count());
    if (covariate.binary) has = sample.column(slot) * std::copysign(1.0, covariate.standardisation.centre) > 0;
    const bool joins = covariate.binary && !variables.empty() && !(has && taken).any();
    if (!joins) variables.emplace_back();
    if (joins) has = has || taken;
    taken = std::move(has);
    variables.back().push_back(linear(slot++));
  }
  return variables;
}

std::vector<Terms> narrow(std::vector<Terms> variables) {
  std::erase_if(variables, [](const Terms& terms) { return count_of(terms) > kWidestRung; });
  return variables;
}

// A search costs by the square of its columns, so it does without those that explain nothing. Categories all stay.
std::vector<Terms> worth_searching(std::vector<Terms> variables, const Promise& promise, double rows) {
  const auto merit = [&](const Terms& variable) {
    const Index j = variable[0].first.slot - kCovariates;
    return variable.size() > 1
               ? INFINITY
               : std::max({promise.lines[j], promise.products(j + 1, 0), promise.products(j + 1, j + 1)});
  };
  if (count_of(variables) <= kAlwaysSearched) return variables;
  std::vector<double> merits;
  for (const Terms& variable : variables) merits.push_back(merit(variable));
  std::ranges::sort(merits, std::greater());
  std::erase_if(variables, [&](const Terms& variable) {
    return merit(variable) < std::min(merits[kAlwaysSearched - 1], std::log(rows));
  });
  return variables;
}

}  // namespace

std::vector<Terms> variables_of(const Subsample& sample) { return narrow(every_variable(sample)); }

double orientation(const Subsample& sample, Index slot) {
  return (sample.column(slot) * sample.column(kOutcome)).sum() < 0 ? -1 : 1;
}

Ladder oriented_splines(const Subsample& sample, Index slot, Index rungs) {
  const double side = orientation(sample, slot);
  Ladder ladder = spline_ladder(slot, Distribution(Array(side * sample.column(slot))), sample.count(), rungs);
  for (Terms& rung : ladder) {
    for (Term& term : rung) {
      for (double& knot : term.first.knots) knot *= side;
    }
  }
  return ladder;
}

Vocabulary vocabulary_of(const Subsample& sample) {
  const auto& covariates = sample.scaling.covariates;
  const Promise promise = promise_of(sample);
  const std::vector<Terms> searched = worth_searching(every_variable(sample), promise, sample.weight()),
                           variables = narrow(searched);
  Ranking<Index> curved;
  for (Index j = 0; j < count_of(covariates); ++j) {
    if (!covariates[j].binary)
      curved.emplace_back(promise.products(j + 1, j + 1) + promise.cubes[j + 1], kCovariates + j);
  }
  Ranking<Terms> modifiers, products;
  for (Index j = 0; j < count_of(variables); ++j) {
    modifiers.push_back(crossed({linear(kDose)}, variables[j], promise));
    for (Index i = 0; i < j; ++i) {
      if (count_of(variables[i]) * count_of(variables[j]) <= kWidestRung / 2)
        products.push_back(crossed(variables[i], variables[j], promise));
    }
  }
  Vocabulary vocabulary{.variables = variables, .curved = top(curved, kMostCurved)};
  for (const Terms& variable : searched)
    vocabulary.linear.insert(vocabulary.linear.end(), variable.begin(), variable.end());
  std::map<Index, Ladder> splines;
  const auto spline = [&](Index slot) {
    if (!splines.contains(slot) && !covariates[slot - kCovariates].binary) {
      splines[slot] = oriented_splines(sample, slot, sample.count() < 400 ? 1 : 2);
    }
    return splines[slot];
  };
  for (const Index slot : vocabulary.curved) {
    vocabulary.covariates.push_back({{squared(slot)}});
    vocabulary.covariates.push_back(spline(slot));
  }
  for (const Terms& rung : top(modifiers, kMostModifiers)) {
    Ladder& ladder = vocabulary.modifiers.emplace_back(times(spline(rung[0].second.slot), {kDose}));
    ladder.insert(ladder.begin(), rung);
  }
  for (const Terms& rung : top(products, kMostProducts)) vocabulary.covariates.push_back({rung});
  return vocabulary;
}

}  // namespace cldrf
