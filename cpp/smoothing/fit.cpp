#include "smoothing/fit.hpp"

#include "algebra/least_squares.hpp"
#include "rows/lottery.hpp"
#include "smoothing/tune.hpp"

namespace cldrf {
namespace {

const double kFirstVariance = tune("first", 0.05);
const Index kEvidenceSteps = tune("steps", 25), kStepsBetweenUpdates = 6;
const double kThinningLoss = tune("loss", 0.02);               // of variance
constexpr Index kMostChoices = 15;                             // of the variances, after which they stay
constexpr double kRoughlySettled = 1, kExactlySettled = 1e-6;  // a step's squared length, in standard errors

// With a random level for each unit, what lies between the units' means counts for only this share. It is the ratio of
// the residuals' variance within the units to that between them, at the fit that the present share and ridge give.
double share_between_units(const Matrix& gram, const Matrix& between, double rows, double units, const Vector& ridge,
                           double share) {
  const Index size = ridge.size();
  Matrix weighted = gram - (1 - share) * between;
  weighted.diagonal().head(size) += ridge;
  const Matrix inverse = Cholesky(weighted.topLeftCorner(size, size)).inverse();
  Vector to_residual = Vector::Ones(size + 1);
  to_residual.head(size) = -product(inverse, weighted.col(size).head(size));
  const auto variance = [&](const Matrix& part, double count, double weight) {
    const double spent = weight * inverse.cwiseProduct(part.topLeftCorner(size, size)).sum();
    return count - spent > 0.5 ? std::max(to_residual.dot(product(part, to_residual).col(0)), 0.0) / (count - spent)
                               : 0;
  };
  const double within = variance(gram - between, rows - units, 1), among = variance(between, units, share);
  return within > 0 && among > within ? std::max(within / among, 1e-8) : 1;
}

// The Gram matrix with the working response in place of the working residual.
Matrix with_response(const Matrix& lower, const Vector& coefficients) {
  Matrix gram = symmetric(lower);
  Vector to_response(gram.rows());
  to_response << coefficients, 1;
  gram.rightCols(1) = times(gram, to_response);
  gram(coefficients.size(), coefficients.size()) = gram.col(coefficients.size()).dot(to_response);
  gram.bottomRows(1) = gram.rightCols(1).transpose().eval();
  return gram;
}

}  // namespace

void PenalisedFit::add(const Candidate& candidate) {
  model.terms.push_back(candidate.term);
  priors.columns.push_back(candidate.prior);
  information_.push_back(candidate.information), squares_.push_back(candidate.squares);
  model.coefficients.conservativeResize(count_of(model.terms));
  model.coefficients.tail(1).setConstant(candidate.coefficient);
}

void PenalisedFit::add_free(const Term& term) {
  if (place_of(term, model.terms) < 0) add({term});
}

void PenalisedFit::add_block(Index family, const Terms& terms, const std::vector<double>& shapes, double least_share) {
  if (terms.empty()) return;
  const double least = least_share * std::ranges::max(shapes);
  for (Index j = 0; j < count_of(terms); ++j) {
    const Candidate candidate{terms[j], {count_of(priors.blocks), shapes[j]}};
    shapes[j] < least ? reserve_.push_back(candidate) : add(candidate);
  }
  const double share = least_share > 1 ? 1e-4 : priors.families[family].variance > 0 ? 0.2 : 1;
  priors.blocks.push_back({family, share * kFirstVariance});
  normalised_.push_back(false);
}

void PenalisedFit::restart(bool exactly) { newton_.reset(), updates_ = 0, exactly_ = exactly, done_ = false; }

// So that at a variance of one, a block's part of the outcome is as large as the noise.
void PenalisedFit::normalise_new_blocks(const Matrix& counted) {
  std::vector<double> sizes(priors.blocks.size());
  for (Index j = 0; j < count_of(priors.columns); ++j) {
    const auto [block, shape, _] = priors.columns[j];
    if (block == Priors::kFree || normalised_[block]) continue;
    sizes[block] +=
        shape * std::max(counted(j, j) - square(counted(j, 0)) / counted(0, 0), 1e-12 * counted(0, 0)) / rows_;
  }
  const auto normalise = [&](Priors::Column& column) {
    if (column.block != Priors::kFree && sizes[column.block] > 0)
      column.shape /= sizes[column.block], normalised_[column.block] = true;
  };
  std::ranges::for_each(priors.columns, normalise);
  std::ranges::for_each(reserve_, normalise, &Candidate::prior);
}

// The variances are chosen with a random level for each unit. The coefficients are then fitted without, so a column's
// ridge grows by its design effect.
void PenalisedFit::choose_variances(const Matrix* sums) {
  const Matrix& totals = sums[WorkingSums::kTotals];
  const Index size = count_of(model.terms),
              steps = model.link == Link::kIdentity ? kEvidenceSteps : kStepsBetweenUpdates;
  const double rows = rows_ = totals(WorkingSums::kWeight) * rows_per_weight;
  const Matrix whole = gram * rows_per_weight;
  normalise_new_blocks(whole);
  std::optional<double> dispersion;
  if (model.link != Link::kIdentity)
    dispersion = totals(WorkingSums::kSquares) / totals(WorkingSums::kVariances) + 1e-100;
  const auto precisions = [&] {
    return Vector::NullaryExpr(
               size,
               [&](Index j) {
                 return priors.columns[j].block == Priors::kFree ? 0 : 1 / priors.variance(priors.columns[j]);
               })
        .eval();
  };

  Matrix counted = whole;
  if (sums[WorkingSums::kBetweenUnits].size() > 0) {
    const Matrix between = with_response(sums[WorkingSums::kBetweenUnits], model.coefficients) * rows_per_weight;
    double share = 1;
    for (int round = 0; round < 3; ++round) {
      share = share_between_units(whole, between, rows, totals(WorkingSums::kUnits), precisions(), share);
      counted = whole - (1 - share) * between;
      if (round < 2) maximise_evidence(counted, rows, dispersion, kStepsBetweenUpdates, priors);
    }
  }
  const Evidence evidence = maximise_evidence(counted, rows, dispersion, steps, priors);
  const Vector precision = precisions();
  const Array design_effect =
      (whole.diagonal().head(size).array() + 1e-100) / (counted.diagonal().head(size).array() + 1e-100);
  std::ranges::copy(evidence.information, information_.begin());
  noise = evidence.noise;
  ridge = design_effect * precision.array() / rows_per_weight;
  shrinkage = noise * design_effect * ridge.array() / rows_per_weight;
  for (Index j = 0; j < size; ++j)
    if (priors.columns[j].block >= 0)
      shrinkage[j] *= priors.columns[j].noise * priors.family_of(priors.columns[j]).margin;
}

// Where the noise is uneven, a column that lies in its wide part would otherwise find signal there.
void PenalisedFit::note_local_noise(const Matrix& score_squares) {
  const double average = score_squares(0) / gram(0, 0);
  for (Index j = 0; j < score_squares.size() && average > 0; ++j) {
    Priors::Column& column = priors.columns[j];
    if (column.block == Priors::kFree) continue;
    column.noise = std::max(score_squares(j) / (average * gram(j, j) + 1e-200), 1.0) * priors.family_of(column).design_effect;
  }
}

// With a share f of the rows in the Gram matrix, variances grow by (1 / f - 1) × the start's error over the noise.
void PenalisedFit::thin(double growth) {
  const Index size = count_of(model.terms);
  double freedom = 0;
  for (Index j = 0; j < size; ++j) freedom += priors.columns[j].block == Priors::kFree ? 1 : 1 - 1 / (1 + strength(j));
  const double share = std::max(1 / (1 + kThinningLoss * rows_ / freedom), kUnthinnedRows / (growth * rows_));
  if (share > 0.5) return;
  // Half goes evenly, and half by leverage, so no row with a rare level is missed. A term not yet fitted has no say.
  chances_.resize(size);
  for (Index j = 0; j < size; ++j) {
    const bool seen = priors.columns[j].block == Priors::kFree || information_[j] != 0;
    chances_[j] = share * rows_ / rows_per_weight / 2 * (j == 0 ? 1.0 : 1.0 * seen / size) / (squares_[j] + 1e-12);
  }
}

WorkingStep PenalisedFit::step(bool with_units) const {
  return {model, taper, with_units && !priors.blocks.empty(), !exactly_ && gram.size() > 0, chances_};
}

void PenalisedFit::update(const Matrix* sums) {
  const auto accepts = [&] {
    return newton_->accepts(sums[WorkingSums::kTotals](WorkingSums::kQuasiLikelihood) -
                            ridge.dot(model.coefficients.cwiseAbs2()) / 2);
  };
  if (!newton_ || accepts()) {
    gram = with_response(sums[WorkingSums::kGram], model.coefficients);
    for (Index j = 0; j < count_of(squares_); ++j) squares_[j] = gram(j, j);
    if (sums[WorkingSums::kScoreSquares].size() > 0) note_local_noise(sums[WorkingSums::kScoreSquares]);
    if (updates_++ < (exactly_ ? 1 : kMostChoices)) {
      choose_variances(sums);
      newton_.emplace(model.coefficients,
                      Newton::Rules{.weight = noise / rows_per_weight,
                                    .tolerance = exactly_ && chances_.size() == 0 ? kExactlySettled : tune("rough", 1),
                                    .slack = 1e-12,
                                    .most_evaluations = 60,
                                    .shrink = 3});
      accepts();
    }
    const Index size = ridge.size();
    Matrix curvature = gram.topLeftCorner(size, size);
    curvature.diagonal() += ridge;
    const Vector gradient = gram.col(size).head(size) - product(curvature, model.coefficients);
    newton_->step(gradient, Cholesky(curvature).solve(gradient));
  }
  model.coefficients = newton_->point();
  done_ = model.link == Link::kIdentity || newton_->done();
}

void PenalisedFit::revive(Index block, double least) {
  const Index first = std::ranges::find(priors.columns, block, &Priors::Column::block) - priors.columns.begin();
  if (first == count_of(priors.columns) || !(information_[first] > 0)) return;
  double& variance = priors.blocks[block].variance;
  variance = std::max(variance, std::min(least / (priors.columns[first].shape * information_[first]), 1.0));
}

Index PenalisedFit::select(const std::function<double(Index, double, double)>& merit, Index most) {
  const Index fitted = count_of(model.terms);
  std::vector<Candidate> all;
  for (Index j = 0; j < fitted; ++j)
    all.push_back({model.terms[j], priors.columns[j], information_[j], model.coefficients[j], squares_[j]});
  all.insert(all.end(), reserve_.begin(), reserve_.end());

  // A block's columns are about equally large, so one that was never fitted takes the information of the others.
  std::vector<double> informed(priors.blocks.size()), strongest = informed;
  for (const auto& [term, prior, information, coefficient, squares] : all) {
    if (prior.block == Priors::kFree) continue;
    informed[prior.block] = normalised_[prior.block] ? std::max(informed[prior.block], information) : rows_;
    strongest[prior.block] =
        std::max(strongest[prior.block], priors.variance(prior) * (normalised_[prior.block] ? information : rows_));
  }
  std::vector<double> merits;
  for (const auto& [term, prior, information, coefficient, squares] : all) {
    merits.push_back(prior.block == Priors::kFree
                         ? std::numeric_limits<double>::infinity()
                         : merit(priors.blocks[prior.block].family,
                                 priors.variance(prior) * (information != 0 ? information : informed[prior.block]),
                                 strongest[prior.block]));
  }
  Indices ranked = up_to(count_of(all));
  std::ranges::stable_sort(ranked, std::greater(), [&](Index j) { return merits[j]; });
  const Index room = most + std::ranges::count(priors.columns, Priors::kFree, &Priors::Column::block);
  for (Index place = room; place < count_of(all); ++place) merits[ranked[place]] = 0;

  model.terms.clear(), priors.columns.clear(), information_.clear(), squares_.clear(), reserve_.clear();
  Index entered = 0;
  for (Index j = 0; j < count_of(all); ++j) {
    if (merits[j] > 1) {
      add(all[j]), entered += j >= fitted;
    } else {
      reserve_.emplace_back(all[j]).coefficient = 0;
    }
  }
  return entered;
}

}  // namespace cldrf
