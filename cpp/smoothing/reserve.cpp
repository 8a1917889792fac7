#include "smoothing/reserve.hpp"

#include "base/sort.hpp"

namespace cldrf {
namespace {

// A block's first variance: on its own, beside its family's, and while it waits.
constexpr double kFirstAlone = 0.05, kFirstInFamily = 0.01, kFirstWaiting = 5e-6;

}  // namespace

void PenalisedModel::add(const Candidate& candidate) {
  model.terms.push_back(candidate.term);
  priors.columns.push_back(candidate.prior);
  model.coefficients.conservativeResize(count_of(model.terms));
  model.coefficients.tail(1).setConstant(candidate.coefficient);
}

void PenalisedModel::add_free(const Term& term) {
  if (place_of(term, model.terms) < 0) add({term});
}

void PenalisedModel::add_block(Index family, const Terms& terms, const std::vector<double>& shapes,
                               double least_share) {
  if (terms.empty()) return;
  const double least = least_share * std::ranges::max(shapes);
  for (Index j = 0; j < count_of(terms); ++j) {
    const Candidate candidate{terms[j], {count_of(priors.blocks), shapes[j]}};
    shapes[j] < least ? reserve_.push_back(candidate) : add(candidate);
  }
  const double starting = priors.families[family].variance > 0 ? kFirstInFamily : kFirstAlone;
  priors.blocks.push_back({family, least_share > 1 ? kFirstWaiting : starting});
}

// A new block's shapes are scaled so that at a variance of one, its part of the outcome is as large as the noise.
void PenalisedModel::measure(const Matrix& gram, double rows) {
  rows_ = rows;
  std::vector<double> sizes(priors.blocks.size());
  for (Index j = 0; j < count_of(priors.columns); ++j) {
    Priors::Column& column = priors.columns[j];
    column.squares = gram(j, j);
    if (column.is_free() || priors.blocks[column.block].normalised) continue;
    const double centred = std::max(gram(j, j) - square(gram(j, 0)) / gram(0, 0), 1e-12 * gram(0, 0));
    sizes[column.block] += column.shape * centred / rows;
  }
  const auto normalise = [&](Priors::Column& column) {
    if (!column.is_free() && sizes[column.block] > 0)
      column.shape /= sizes[column.block], priors.blocks[column.block].normalised = true;
  };
  std::ranges::for_each(priors.columns, normalise);
  std::ranges::for_each(reserve_, normalise, &Candidate::prior);
}

void PenalisedModel::revive(Index block, double strength) {
  const auto first = std::ranges::find(priors.columns, block, &Priors::Column::block);
  if (first == priors.columns.end() || !(first->information > 0)) return;
  double& variance = priors.blocks[block].variance;
  variance = std::max(variance, std::min(strength / (first->shape * first->information), 1.0));
}

// A block's columns are about equally large, so one that was never fitted takes the information of the others.
std::vector<double> PenalisedModel::merits_of(const std::vector<Candidate>& candidates, const Merit& merit) const {
  std::vector<double> information(priors.blocks.size()), greatest = information, merits;
  for (const auto& [term, prior, coefficient] : candidates) {
    if (prior.is_free()) continue;
    const double own = priors.blocks[prior.block].normalised ? prior.information : rows_;
    information[prior.block] = std::max(information[prior.block], own);
    greatest[prior.block] = std::max(greatest[prior.block], priors.variance(prior) * own);
  }
  for (auto [term, prior, coefficient] : candidates) {
    if (!prior.is_free() && prior.squares == 0) prior.information = information[prior.block];
    merits.push_back(prior.is_free()
                         ? std::numeric_limits<double>::infinity()
                         : merit(priors.blocks[prior.block].family, priors.strength(prior), greatest[prior.block]));
  }
  return merits;
}

Index PenalisedModel::select(const Merit& merit, Index most) {
  const Index fitted = count_of(model.terms),
              room = most + std::ranges::count_if(priors.columns, &Priors::Column::is_free);
  std::vector<Candidate> all;
  for (Index j = 0; j < fitted; ++j) all.push_back({model.terms[j], priors.columns[j], model.coefficients[j]});
  all.insert(all.end(), reserve_.begin(), reserve_.end());
  std::vector<double> merits = merits_of(all, merit);
  if (count_of(all) > room) {
    const Indices ranked = order_of(-Array::Map(merits.data(), count_of(merits)));
    for (Index place = room; place < count_of(all); ++place) merits[ranked[place]] = 0;
  }

  model.terms.clear(), priors.columns.clear(), reserve_.clear();
  Index entered = 0;
  for (Index j = 0; j < count_of(all); ++j) {
    if (merits[j] > 1) {
      add(all[j]), entered += j >= fitted;
    } else {
      reserve_.push_back({all[j].term, all[j].prior});
    }
  }
  return entered;
}

}  // namespace cldrf
