#include "terms/vocabulary.hpp"

#include <map>

#include "algebra/least_squares.hpp"
#include "base/sort.hpp"

namespace cldrf {
namespace {

constexpr Index kMostCurved = 6, kMostModifiers = 10, kMostProducts = 10;
constexpr Index kWidestRung = 12;
constexpr Index kRowsForFinerSplines = 400;
constexpr Index kAlwaysSearched = 40;  // covariates; any more must earn their place

template <class Item>
using Ranking = std::vector<std::pair<double, Item>>;

template <class Item>
std::vector<Item> top(Ranking<Item> ranking, Index most) {
  if (count_of(ranking) > most) {
    sort_by(ranking, [](const auto& entry) { return -entry.first; });
    ranking.resize(most);
  }
  std::vector<Item> items;
  for (const auto& entry : ranking) items.push_back(entry.second);
  return items;
}

// Squared robust scores for adding terms in each covariate to the pooled linear regression.
struct Promise {
  Array lines;  // the squared t statistic that it has there
  Array modifiers, squares, cubes;
  Strips residuals;  // of each block, times the weights
};

Promise promise_of(const Subsample& sample) {
  const Index count = count_of(sample.scaling.covariates), size = count + 2;
  Blocks blocks = sample.blocks();
  Block& block = blocks.block();
  Design design(joined(intercept_and_covariates(count), {linear(kDose), linear(kOutcome)}), block);
  const auto columns = [&]() -> const Columns& {
    block[kOutcome] = winsorised(block[kOutcome], kFarOutcome);
    return design.build();
  };
  Matrix gram = Matrix::Zero(size + 1, size + 1);
  while (blocks.next()) add_gram(columns(), block[kWeight], block.rows, gram);
  const Regression pooled = regress(gram);
  const Array errors = Cholesky(gram.topLeftCorner(size, size)).inverse_diagonal() * pooled.squares / gram(0, 0);
  Vector to_residual = Vector::Ones(size + 1);
  to_residual.head(size) = -pooled.coefficients;

  Strips residuals;
  Eigen::ArrayX3d sums = Eigen::ArrayX3d::Zero(count, 3), variances = sums;
  for (blocks.rewind(); blocks.next();) {
    Strip& residual = residuals.emplace_back();
    combine(columns(), to_residual.data(), residual);
    residual *= block[kWeight];
    const Strip dose = winsorised(block[kDose], kFarValue);
    for (Index j = 0; j < count; ++j) {
      const Strip value = winsorised(block[kCovariates + j], kFarValue), hermite = value.square() - 3;
      for (Index kind = 0; const Strip* factor : {&dose, &value, &hermite}) {
        const Strip score = residual * value * *factor;
        sums(j, kind) += score.sum();
        variances(j, kind++) += score.square().sum();
      }
    }
  }
  sums = sums.square() / (variances + 1e-300);
  return {(pooled.coefficients.array().square() / (errors + 1e-300)).segment(1, count), sums.col(0), sums.col(1),
          sums.col(2), std::move(residuals)};
}

// The same for the product of each two of these linear terms, in a lower triangle.
Matrix promise_of_pairs(const Subsample& sample, const Terms& terms, const Strips& residuals) {
  Matrix sums = Matrix::Zero(count_of(terms), count_of(terms)), variances = sums;
  Strips values(terms.size()), squares(terms.size());
  Blocks blocks = sample.blocks();
  for (auto residual = residuals.begin(); blocks.next(); ++residual) {
    for (Index j = 0; j < count_of(terms); ++j) {
      values[j] = winsorised(blocks.block()[terms[j].first.slot], kFarValue);
      squares[j] = values[j].square();
    }
    add_gram(columns_of(values), *residual, blocks.block().rows, sums);
    add_gram(columns_of(squares), residual->square(), blocks.block().rows, variances);
  }
  return sums.array().square() / (variances.array() + 1e-300);
}

// The products of each two narrow variables, with their terms' average promise.
Ranking<Terms> products_of(const Subsample& sample, const std::vector<Terms>& variables, const Promise& promise) {
  const Terms terms = terms_of({variables});
  const Matrix pairs = promise_of_pairs(sample, terms, promise.residuals);
  Ranking<Terms> products;
  for (Index j = 0, row = 0; j < count_of(variables); row += count_of(variables[j++])) {
    for (Index i = 0, column = 0; i < j; column += count_of(variables[i++])) {
      const Index height = count_of(variables[j]), width = count_of(variables[i]);
      if (height * width > kWidestRung / 2) continue;
      Terms& rung = products.emplace_back(pairs.block(row, column, height, width).mean(), Terms()).second;
      for (const Term& a : variables[i]) {
        for (const Term& b : variables[j]) rung.push_back({a.first, b.first});
      }
    }
  }
  return products;
}

Index covariate_of(const Terms& variable) { return variable[0].first.slot - kCovariates; }

Ladder times_dose(Ladder ladder) {
  for (Terms& rung : ladder) {
    for (Term& term : rung) term = {{kDose}, term.first};
  }
  return ladder;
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

// A search costs by the square of its columns, so it has the best variables, and only such others as are `enough`.
// Categories all stay.
std::vector<Terms> worth_searching(std::vector<Terms> variables, const Promise& promise, double enough) {
  const auto merit = [&](const Terms& variable) {
    const Index j = covariate_of(variable);
    return variable.size() > 1 ? INFINITY : std::max({promise.lines[j], promise.modifiers[j], promise.squares[j]});
  };
  if (count_of(variables) <= kAlwaysSearched) return variables;
  std::vector<double> merits;
  for (const Terms& variable : variables) merits.push_back(merit(variable));
  std::ranges::sort(merits, std::greater());
  std::erase_if(variables,
                [&](const Terms& variable) { return merit(variable) < std::min(merits[kAlwaysSearched - 1], enough); });
  return variables;
}

}  // namespace

std::vector<Terms> variables_of(const Subsample& sample) { return narrow(every_variable(sample)); }

double orientation(const Subsample& sample, Index slot) {
  return (sample.column(slot) * sample.column(kOutcome)).sum() < 0 ? -1 : 1;
}

Ladder oriented_splines(const Subsample& sample, Index slot, Index rungs) {
  return spline_ladder(slot, sample.column(slot), orientation(sample, slot), rungs);
}

Vocabulary vocabulary_of(const Subsample& sample) {
  const auto& covariates = sample.scaling.covariates;
  const Promise promise = promise_of(sample);
  const std::vector<Terms> searched = worth_searching(every_variable(sample), promise, std::log(sample.weight())),
                           variables = worth_searching(narrow(searched), promise, INFINITY);
  Ranking<Index> curved;
  for (Index j = 0; j < count_of(covariates); ++j) {
    if (!covariates[j].binary) curved.emplace_back(promise.squares[j] + promise.cubes[j], kCovariates + j);
  }
  Ranking<Terms> modifiers;
  for (const Terms& variable : variables)
    modifiers.emplace_back(promise.modifiers.segment(covariate_of(variable), count_of(variable)).mean(), variable);

  Vocabulary vocabulary{.variables = variables, .curved = top(curved, kMostCurved), .linear = terms_of({searched})};
  std::map<Index, Ladder> splines;
  const auto spline = [&](Index slot) {
    if (!splines.contains(slot) && !covariates[slot - kCovariates].binary) {
      splines[slot] = oriented_splines(sample, slot, sample.count() < kRowsForFinerSplines ? 1 : 2);
    }
    return splines[slot];
  };
  for (const Index slot : vocabulary.curved) {
    vocabulary.covariates.push_back({{squared(slot)}});
    vocabulary.covariates.push_back(spline(slot));
  }
  for (const Terms& variable : top(modifiers, kMostModifiers)) {
    Ladder ladder = spline(variable[0].first.slot);
    ladder.insert(ladder.begin(), variable);
    vocabulary.modifiers.push_back(times_dose(std::move(ladder)));
  }
  for (const Terms& rung : top(products_of(sample, variables, promise), kMostProducts))
    vocabulary.covariates.push_back({rung});
  return vocabulary;
}

}  // namespace cldrf
