#include "curves/outcome.hpp"

#include <deque>

#include "algebra/least_squares.hpp"
#include "membership/dosing.hpp"

namespace cldrf {
namespace {

constexpr Index kPilotAbove = 3;  // times the sample's rows
constexpr double kLeastPilotRows = 1000;
constexpr Index kExpectedKnots = 9;
constexpr double kKnotReach = 2.6;  // deviations either side
constexpr double kSureBend = 6;     // the excess of the Wald statistic over its mean

std::vector<DoseModel> doses_of(const Rows& rows, const Assignment& assignment,
                                const std::vector<ClusterMoments>& all_moments, Family family, bool corrected_spread) {
  Sums grams;
  std::vector<double> counts;
  for (const ClusterMoments& moments : all_moments) {
    grams.push_back(moments.gram);
    if (corrected_spread) counts.push_back(moments.size.rows);
  }
  return fit_doses(rows, assignment, family, grams, counts);
}

Standardisation expected_dose(const ClusterMoments& moments, const DoseModel& model) {
  const Index size = model.coefficients.size();
  const Vector products = moments.gram.topLeftCorner(size, size) * model.coefficients / moments.gram(0, 0);
  return {products[0], std::sqrt(std::max(products.dot(model.coefficients) - square(products[0]), 0.0))};
}

Regression regress_on(const Matrix& gram, Indices columns) {
  columns.push_back(gram.rows() - 1);
  return regress(submatrix(gram, columns));
}

Matrix loadings_of(const Indices& columns, const Terms& all, const Matrix& gram,
                   const std::vector<BasisFunction>& basis) {
  Matrix loadings = Matrix::Zero(count_of(basis), count_of(columns));
  for (Index j = 0; j < count_of(columns); ++j) {
    const Term& term = all[columns[j]];
    const BasisFunction function = basis_function_of(term);
    loadings(place_of(function, basis), j) =
        function.gps_power > 0 ? 1 : gram(0, place_of(term.other_part(), all)) / gram(0, 0);
  }
  return loadings;
}

// A straight line may be the truth, but any other form only approximates it, and intervals around that would be too
// narrow. So as far as the data show a bend, the move to the next richer form counts as a possible bias.
double share_of_bias(const Regression& straight, const Regression& richer, double rows) {
  const double wald = (rows - richer.rank) * (straight.squares - richer.squares) / (richer.squares + 1e-300);
  return std::clamp((wald - (richer.rank - straight.rank) - 1) / kSureBend, 0.0, 1.0);
}

Estimate estimate_of(const ClusterMoments& moments, const Repertoire& repertoire, const Matrix& gram, Curve curve) {
  const Terms all = repertoire.all();
  const double rows = moments.size.effective;
  const auto [straight, chosen, richer] = choose_terms(repertoire, gram, rows);
  const Regression fit = regress_on(gram, chosen), richer_fit = regress_on(gram, richer);
  for (const Index column : richer) include(basis_function_of(all[column]), curve.basis);
  Estimate estimate{.gram = submatrix(gram, chosen), .loadings = loadings_of(chosen, all, gram, curve.basis)};
  curve.coefficients = estimate.loadings * fit.coefficients;
  const Vector move = loadings_of(richer, all, gram, curve.basis) * richer_fit.coefficients - curve.coefficients;
  estimate.bias = std::sqrt(share_of_bias(regress_on(gram, straight), richer_fit, rows)) * move;
  const double noise = std::sqrt(fit.squares / gram(0, 0) * rows / std::max(rows - fit.rank, 1.0));
  estimate.cluster = {moments.size, Vector(99), {}, fit.coefficients, noise, std::move(curve)};
  for (Index i = 0; i < 99; ++i) estimate.cluster.dose_percentiles[i] = moments.doses.quantile((i + 1) / 100.0);
  for (const Index column : chosen) estimate.cluster.terms.push_back(all[column]);
  return estimate;
}

// A pass costs by the square of its terms, so the sample first shows how many each cluster could need.
void narrow_by_pilot(const Subsample& sample, const std::vector<ClusterMoments>& all_moments,
                     std::vector<Repertoire>& repertoires, OutcomePass& pass) {
  if (repertoires[0].optional.empty()) return;
  const Sums sums = sample.sum(pass);
  for (Index c = 0; c < count_of(all_moments); ++c) {
    const double rows = all_moments[c].size.effective * sums[2 * c](0, 0) / all_moments[c].size.weight;
    if (rows < kLeastPilotRows) continue;
    repertoires[c] = narrowed(repertoires[c], symmetric(sums[2 * c]), rows);
    pass.terms[c] = repertoires[c].all();
  }
}

}  // namespace

Sums OutcomePass::sum(Blocks& blocks) const {
  Sums sums;
  std::deque<Design> designs;
  Members members(assignment, blocks, [&](Index c, Block& block) {
    const Strip weight = block[kWeight] * block[kShare];
    apply(doses[c], block);
    add_gram(designs[c].build(), weight, block.rows, sums[2 * c]);
    bins[c].add(block[kExpected], weight, block.rows, sums[2 * c + 1]);
  });
  for (Index c = 0; c < count_of(terms); ++c) {
    const Index size = count_of(designs.emplace_back(joined(terms[c], {linear(kOutcome)}), members.block(c)).columns());
    sums.insert(sums.end(), {Matrix::Zero(size, size), bins[c].empty()});
  }
  members.read_all();
  return sums;
}

std::vector<Estimate> fit_outcomes(const Rows& rows, const Subsample& sample, const Assignment& assignment,
                                   const std::vector<ClusterMoments>& all_moments, Family family,
                                   const Specification& specification, const Vocabulary& vocabulary) {
  OutcomePass pass;
  pass.assignment = assignment;
  pass.doses = doses_of(rows, assignment, all_moments, family, specification.corrected_spread);
  std::vector<Repertoire> repertoires;
  std::vector<Curve> curves;
  for (Index c = 0; c < count_of(all_moments); ++c) {
    const ClusterMoments& moments = all_moments[c];
    const DoseModel& dose = pass.doses[c];
    const Standardisation expected = expected_dose(moments, dose);
    repertoires.push_back(repertoire_of(specification, vocabulary, rows.scaling, moments, expected));
    const double reach = kKnotReach * std::max(expected.scale, 0.01 * dose.resolution());
    curves.push_back(
        {.dose = dose,
         .expected_knots = Vector::LinSpaced(kExpectedKnots, expected.centre - reach, expected.centre + reach)});
    pass.terms.push_back(repertoires.back().all());
    pass.bins.push_back(MomentBins::covering(expected.centre, expected.scale, moments.size.rows, dose.resolution()));
  }
  if (rows.source.count() > kPilotAbove * sample.count()) narrow_by_pilot(sample, all_moments, repertoires, pass);
  const Sums sums = rows.sum(pass);
  std::vector<Estimate> estimates;
  for (Index c = 0; c < count_of(all_moments); ++c) {
    curves[c].expected = pass.bins[c].quadrature(sums[2 * c + 1]);
    estimates.push_back(estimate_of(all_moments[c], repertoires[c], symmetric(sums[2 * c]), std::move(curves[c])));
  }
  return estimates;
}

}  // namespace cldrf
