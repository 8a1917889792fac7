#include "smoothing/covariates.hpp"

#include <map>
#include "algebra/least_squares.hpp"
#include "terms/vocabulary.hpp"

namespace cldrf {
namespace {

// The most blocks of a kind, and the rows that each needs.
struct Room {
  Index most;
  double rows_each;
};
constexpr Room kBends{25, 15}, kProducts{45, 25}, kSurfaces{6, 80}, kModifiers{30, 15}, kCurvedModifiers{8, 50};
constexpr Index kMostPaired = 30;     // covariates
constexpr Index kMostProducts = 300;  // with those that wait
constexpr Index kWidestProduct = 12;  // columns
constexpr Index kPlacingRows = 4000;  // enough to place a basis
constexpr double kCovariateRankShare = 0.5, kMarginRankShare = 0.8;

// A covariate, or all levels of a category.
struct Candidate {
  Basis line;
  bool bends = false;  // if it has more than two values

  Basis power(int exponent) const { return {{{line.factors[0].slot, exponent, line.factors[0].origin}}, {1}}; }
};

// A category has a column for its reference level too, or the prior would depend on which level that is.
std::vector<Candidate> candidates_in(const Subsample& sample, const Subsample& few, Features& features) {
  const Array weights = few.column(kWeight);
  std::vector<Candidate> candidates;
  for (const Terms& variable : variables_of(sample)) {
    Candidate candidate;
    Feature reference{.weights = Vector::Constant(count_of(variable), -1)};
    for (const Term& term : variable) {
      const Array values = few.column(term.first.slot);
      const double low = (weights > 0).select(values, INFINITY).minCoeff(),
                   high = (weights > 0).select(values, -INFINITY).maxCoeff();
      if (!(low < high)) continue;
      candidate.line.factors.push_back({term.first.slot, 1, (values * weights).sum() / weights.sum()});
      reference.terms.push_back({candidate.line.factors.back()});
      candidate.bends = (weights > 0 && values > low && values < high).any();
    }
    if (reference.terms.empty()) continue;
    if (variable.size() > 1) {
      candidate.line.factors.push_back({.slot = variable[0].first.slot, .feature = count_of(features)});
      reference.weights.conservativeResize(count_of(reference.terms));
      features.push_back(std::move(reference));
    }
    candidate.line.shapes.assign(candidate.line.factors.size(), 1);
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

// Squared robust scores for adding a product of two columns to the linear regressions of the outcome and of the dose.
class Scores {
 public:
  Scores(const Subsample& sample, const Features& features) : sample_(sample), features_(features) {
    terms_ = joined(intercept_and_covariates(count_of(sample.scaling.covariates)), {linear(kDose), linear(kOutcome)});
    const Index size = count_of(terms_);
    Matrix gram = Matrix::Zero(size, size);
    Blocks blocks = sample.blocks();
    for (Design design(terms_, blocks.block()); blocks.next();)
      add_gram(design.build(), blocks.block()[kWeight], blocks.block().rows, gram);
    for (Index response = 0; response < 2; ++response) {
      const Index at = size - 1 - response;
      const Regression fit = regress(gram.topLeftCorner(at + 1, at + 1));
      to_residual_[response] = Vector::Unit(size, at);
      to_residual_[response].head(at) = -fit.coefficients;
      main_[response] =
          to_residual_[response].cwiseAbs2().cwiseProduct(gram.diagonal()) * gram(0, 0) / (fit.squares + 1e-100);
    }
  }

  // Roughly that of a covariate's own linear term.
  double main_effect(Index slot) const {
    return std::max(main_[0][slot - kCovariates + 1], main_[1][slot - kCovariates + 1]);
  }

  // Left × right, for the outcome and for the dose.
  std::array<Matrix, 2> of(const Terms& left, const Terms& right) const {
    Terms all = left;
    for (const Terms* more : {&right, &terms_}) all.insert(all.end(), more->begin(), more->end());
    const Index height = count_of(left), width = count_of(right);
    Sums sums(4, Matrix::Zero(height, width));
    Strips squares(height + width);
    const Columns squared = columns_of(squares);
    Blocks blocks = sample_.blocks();
    for (ModelMatrix matrix(features_, all, blocks.block()); blocks.next();) {
      const Columns& columns = matrix.build();
      for (Index j = 0; j < height + width; ++j) squares[j] = columns[j]->square();
      for (Index response = 0; response < 2; ++response) {
        Strip residual;
        combine({columns.begin() + height + width, columns.end()}, to_residual_[response].data(), residual);
        residual *= blocks.block()[kWeight];
        const auto add = [&](std::span<const Strip* const> from, const Strip& weight, Matrix& to) {
          add_cross(from.first(height), from.subspan(height, width), weight, blocks.block().rows, to);
        };
        add(columns, residual, sums[response]);
        add(squared, residual.square(), sums[2 + response]);
      }
    }
    const auto score = [&](Index response) -> Matrix {
      return sums[response].array().square() / (sums[2 + response].array() + 1e-300);
    };
    return {score(0), score(1)};
  }

 private:
  const Subsample& sample_;
  const Features& features_;
  Terms terms_;
  std::array<Vector, 2> to_residual_, main_;
};

// The candidates' lines and powers, and where each one's start.
struct Probes {
  Terms terms;
  Indices starts{0};

  Probes(const std::vector<Candidate>& candidates, const Indices& chosen, int highest_power) {
    for (const Index c : chosen) {
      for (const Factor& factor : candidates[c].line.factors) terms.push_back({factor});
      for (int power = 2; power <= highest_power && candidates[c].bends; ++power)
        terms.push_back({candidates[c].power(power).factors[0]});
      starts.push_back(count_of(terms));
    }
  }
};

// The places of the highest merits, of those that are not negative.
Indices best_of(const std::vector<double>& merits, Index most) {
  Indices order = up_to(count_of(merits));
  std::erase_if(order, [&](Index i) { return merits[i] < 0; });
  if (count_of(order) <= most) return order;
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return merits[i]; });
  order.resize(most);
  return order;
}

// Without the products of two high harmonics, whose prior variance is slight.
Product surface_of(const Basis& first, const Basis& second) {
  const Product all = product_of(first, second);
  const Index size = count_of(first.factors), other = count_of(second.factors);
  Product kept;
  for (Index at = 0; at < size * other; ++at) {
    if (std::max<Index>(at / other, 1) * std::max<Index>(at % other, 1) > std::max(size, other)) continue;
    kept.terms.push_back(all.terms[at]);
    kept.shapes.push_back(all.shapes[at]);
  }
  return kept;
}

}  // namespace

CovariateBlocks::CovariateBlocks(const Subsample& sample, double rows, Features& features) {
  const Subsample few = spaced_rows(sample, kPlacingRows);
  const std::vector<Candidate> candidates = candidates_in(sample, few, features);
  if (candidates.empty()) return;
  const Index count = count_of(candidates);
  const auto choose = [&](const std::vector<double>& merits, const Room& room, Screened& screened) {
    const Indices best = best_of(merits, std::min<Index>(room.most, rows / room.rows_each));
    const double tried = std::ranges::count_if(merits, [](double merit) { return !(merit < 0); });
    // About what the chosen would score by chance alone.
    if (tried > count_of(best)) screened.selection = 1 + 1.5 * std::log(tried / std::max<Index>(count_of(best), 1));
    return best;
  };
  const auto width = [&](Index c) { return count_of(candidates[c].line.factors); };
  std::map<Index, Observed> sorted;
  const auto observed = [&](Index c) -> const Observed& {
    const Index slot = candidates[c].line.factors[0].slot;
    return sorted.try_emplace(c, Factor{slot}, few.column(slot), few.column(kWeight)).first->second;
  };
  const Scores scores(sample, features);

  const Probes singles(candidates, up_to(count), 3);
  const auto [of_outcome, of_dose] = scores.of(singles.terms, {{}, linear(kDose)});
  std::vector<double> bending, modifying, relevance;
  for (Index c = 0; c < count; ++c) {
    const Index at = singles.starts[c];
    const auto bend = [&](const Matrix& score) { return score(at + 1, 0) + score(at + 2, 0); };
    bending.push_back(candidates[c].bends ? std::max(bend(of_outcome), bend(of_dose)) : -1);
    modifying.push_back(of_outcome.col(1).segment(at, width(c)).mean());
    relevance.push_back(std::max({bending[c], modifying[c], scores.main_effect(candidates[c].line.factors[0].slot)}));
  }
  const Index harmonics = std::clamp<Index>(2 * std::pow(rows, 0.25), 3, 24);

  std::vector<Basis> bend_of(count);
  for (const Index c : choose(bending, kBends, bends_)) {
    squares_.first.push_back(candidates[c].power(2));
    bend_of[c] = observed(c).spline(harmonics, kCovariateRankShare, false, features);
    bends_.first.push_back(bend_of[c]);
  }
  squares_.selection = bends_.selection;
  for (const Index c : choose(modifying, kModifiers, modifiers_)) modifiers_.first.push_back(candidates[c].line);
  for (Index c = 0; c < count; ++c) modifying[c] = width(c) > 4 ? -1 : relevance[c];
  for (const Index c : choose(modifying, kCurvedModifiers, curved_modifiers_)) {
    curved_modifiers_.first.push_back(candidates[c].line);
    if (!bend_of[c].factors.empty()) bent_modifiers_.first.push_back(bend_of[c]);
  }
  curved_modifiers_.selection = 1;

  const Indices paired = best_of(relevance, kMostPaired);
  const Probes pairs(candidates, paired, 2);
  const auto both = scores.of(pairs.terms, pairs.terms);
  std::vector<std::array<Index, 2>> listed;
  std::vector<double> straight, curved;
  for (Index j = 0; j < count_of(paired); ++j) {
    for (Index i = 0; i < j; ++i) {
      const Index a = paired[i], b = paired[j], row = pairs.starts[i], column = pairs.starts[j];
      if (width(a) * width(b) > kWidestProduct) continue;
      const auto merit = [&](Index height, Index across) {
        return std::max(both[0].block(row, column, height, across).mean(),
                        both[1].block(row, column, height, across).mean());
      };
      const bool bends = (candidates[a].bends || candidates[b].bends) && width(a) * width(b) <= 4;
      listed.push_back({a, b});
      straight.push_back(merit(width(a), width(b)));
      curved.push_back(bends ? merit(pairs.starts[i + 1] - row, pairs.starts[j + 1] - column) : -1);
    }
  }
  Indices products = choose(straight, kProducts, products_);
  const Index started = count_of(products);
  for (const Index pair : best_of(straight, std::min<Index>(kMostProducts, rows / 4))) include(pair, products);
  products_.waiting = count_of(products) - started;
  for (const Index pair : products) {
    products_.first.push_back(candidates[listed[pair][0]].line);
    products_.second.push_back(candidates[listed[pair][1]].line);
  }
  std::map<Index, Basis> margins;
  const auto margin = [&](Index c) {
    if (!candidates[c].bends) return candidates[c].line;
    if (!margins.contains(c))
      margins[c] = observed(c).spline(std::lround(0.6 * harmonics), kMarginRankShare, true, features);
    return margins[c];
  };
  for (const Index pair : choose(curved, kSurfaces, surfaces_)) {
    surfaces_.first.push_back(margin(listed[pair][0]));
    surfaces_.second.push_back(margin(listed[pair][1]));
  }
}

void CovariateBlocks::add(BlockKind kind, const Screened& screened, PenalisedModel& fit) const {
  fit.priors.families[static_cast<Index>(kind)].caution = screened.selection;
  for (Index i = 0; i < count_of(screened.first); ++i) {
    const Basis& first = screened.first[i];
    const bool smooth = kind == BlockKind::kSurface && first.shapes.back() < 1 && screened.second[i].shapes.back() < 1;
    add_block(kind,
              screened.second.empty() ? product_of(first)
              : smooth                ? surface_of(first, screened.second[i])
                                      : product_of(first, screened.second[i]),
              fit, i >= count_of(screened.first) - screened.waiting);
  }
}

void CovariateBlocks::add_effects(PenalisedModel& fit) const {
  add(BlockKind::kSquare, squares_, fit);
  add(BlockKind::kBend, bends_, fit);
  add(BlockKind::kProduct, products_, fit);
  add(BlockKind::kSurface, surfaces_, fit);
}

void CovariateBlocks::add_modifiers(const Basis& line, const Basis& bends, PenalisedModel& fit) const {
  const auto with = [](const Basis& dose, const Screened& covariates) {
    return Screened{std::vector(covariates.first.size(), dose), covariates.first, covariates.selection};
  };
  add(BlockKind::kModifier, with(line, modifiers_), fit);
  add(BlockKind::kCurvedModifier, with(bends, curved_modifiers_), fit);
  add(BlockKind::kBentModifier, with(line, bent_modifiers_), fit);
}

}  // namespace cldrf
