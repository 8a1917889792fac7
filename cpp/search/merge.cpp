#include "search/merge.hpp"

#include "algebra/least_squares.hpp"
#include "base/random.hpp"
#include "search/placement.hpp"

namespace cldrf {
namespace {

constexpr double kLeastGap = 2.5;  // in noise scales, where the gates meet, for a valley alone to part two components
constexpr double kClearGap = 3.5;  // at which two components alone make two humps
constexpr double kLeastEffect = 0.6;                      // deviation of the gap over the doses, in noise scales
constexpr double kSureValley = 2.5, kSlightValley = 0.5;  // standard errors by which it lies below both peaks
constexpr double kValleyDepth = 0.8;                      // its greatest height, as a share of the lower peak
constexpr double kLeastDoseOverlap = 0.3;
constexpr double kTellingGate = 0.75;  // the overlap below which the gate itself tells two components apart

constexpr double kPeerShare = 0.25;
constexpr double kClearlyNearer = 0.3;  // a ratio of differences in dose effect
constexpr Index kBinsBetween = 16;

class Judge {
 public:
  Judge(const Subsample& sample, const Fitted& fit)
      : fit_(fit), placed_(sample, fit.mixture), outcome_(sample.column(kOutcome)), dose_(sample.column(kDose)) {
    const Form& form = fit.mixture.form;
    const Matrix gram = joint_gram(fit.moments, coefficients_of(form));
    covariance_ = Cholesky(gram.topLeftCorner(form.scales_at(), form.scales_at())).inverse();
    Random random(0, 0);
    const double step = form.recording.step;
    dither_ = Array::NullaryExpr(sample.count(), [&] { return step * (random.uniform() - 0.5); });
  }

  // How far apart two components' means are where their gates meet, in noise scales.
  double distance(Index a, Index b) const { return mean_of(separation(a, b), placed_.meeting(a, b)); }

  // `with_a` and `with_b` weight the rows of the two components' groups.
  bool distinct(Index a, Index b, const Array& with_a, const Array& with_b) const {
    const Array members = with_a + with_b;
    if (parted_by_dose(a, b)) return false;
    if (distance(a, b) > kLeastGap && valley(a, b, members, 2, kSureValley)) return true;
    if (!effects_differ_surely(a, b) || !effects_differ_materially(a, b)) return false;
    // Noise that fans out is fitted by crossing lines too, but stays in one hump where they are furthest apart.
    const double far = far_apart(a, b, members);
    if (valley(a, b, members, far, kSlightValley)) return true;
    const bool nothing_between = members.sum() < 1.02 * (fit_.moments.sizes[a] + fit_.moments.sizes[b]);
    // The far end of one bent surface differs too, and its gate tells it apart, but it is small and no neighbour.
    const bool peers = nothing_between || std::min(with_a.sum(), with_b.sum()) > kPeerShare * members.sum();
    return (far > kClearGap && nothing_between) || (peers && overlap(a, b) < kTellingGate && distance(a, b) > 1);
  }

  // How far a component's dose effect is from its `leader`'s, over how far from `other`'s. Zero if it may be the same.
  double straying(Index k, Index leader, Index other) const {
    const auto unlike = [&](Index a) {
      return deviation_of(placed_.dose_effect.col(k) - placed_.dose_effect.col(a), members_of(k));
    };
    return effects_differ_surely(k, leader) ? unlike(leader) / (unlike(other) + 1e-100) : 0;
  }

  bool effects_differ_surely(Index a, Index b) const {
    const Terms& own = fit_.mixture.form.own;
    Matrix contrasts = Matrix::Zero(0, covariance_.cols());
    for (Index j = 0; j < count_of(own); ++j) {
      if (!own[j].of_dose_alone()) continue;
      contrasts.conservativeResizeLike(Matrix::Zero(contrasts.rows() + 1, contrasts.cols()));
      contrasts(contrasts.rows() - 1, a * count_of(own) + j) = 1;
      contrasts(contrasts.rows() - 1, b * count_of(own) + j) = -1;
    }
    const Cholesky variance(product(product(contrasts, covariance_), contrasts.transpose()));
    const double wald = variance.whiten(contrasts * fit_.mixture.parameters.head(contrasts.cols())).squaredNorm();
    return wald > 4 * variance.rank() * std::log(fit_.moments.weight());
  }

  const Placement& placed() const { return placed_; }

 private:
  Array members_of(Index k) const { return placed_.weight * placed_.posterior.col(k); }

  // Whether each row's two means lie far enough inside the censoring limits for both humps to be seen.
  Eigen::ArrayX<bool> in_view(Index a, Index b) const {
    const Form& form = fit_.mixture.form;
    const auto scaled = [&](Array outcome) { return form.logarithm ? Array(form.logarithm->of(outcome)) : outcome; };
    Eigen::ArrayX<bool> seen = Eigen::ArrayX<bool>::Ones(outcome_.size());
    for (const CensoringLimit& limit : form.recording.censoring) {
      const Array room = scaled(Array::Constant(1, limit.value))[0] - scaled(outcome_),
                  margin = placed_.gap(a, b).abs() / 4;
      for (const Index k : {a, b}) seen = seen && limit.side * (room + placed_.residual.col(k)) > margin;
    }
    return seen;
  }

  Array separation(Index a, Index b) const { return placed_.gap(a, b).abs() / placed_.noise(a, b); }

  double overlap(Index a, Index b) const {
    return placed_.meeting(a, b).sum() / std::min(fit_.moments.sizes[a], fit_.moments.sizes[b]);
  }

  // The separation that the most separated members reach: a twentieth of them, or in a small sample more.
  double far_apart(Index a, Index b, const Array& members) const {
    const Array all = (members > placed_.weight / 2).select(separation(a, b), 0.0);
    std::vector<double> ranked(all.begin(), all.end());
    const Index count = (all > 0).count(), rank = std::max(count / 20, std::min<Index>(count / 3, 120));
    std::nth_element(ranked.begin(), ranked.begin() + rank, ranked.end(), std::greater());
    return std::min(ranked[rank], 4.0);
  }

  // Two stretches of one curve, either side of a jump: the gates meet at a single dose.
  bool parted_by_dose(Index a, Index b) const {
    const auto spread = [&](Index k) { return deviation_of(dose_, members_of(k)); };
    const Array meet = placed_.meeting(a, b);
    return meet.sum() > 0.5 && deviation_of(dose_, meet) < kLeastDoseOverlap * std::min(spread(a), spread(b));
  }

  // Whether fewer rows lie somewhere between the two means than at either, where those are `apart`. Not so in a tail.
  bool valley(Index a, Index b, const Array& members, double apart, double score) const {
    const Array separated = in_view(a, b).select(separation(a, b), 0.0);
    const Array bin = ((placed_.residual.col(a) + dither_) / placed_.gap(a, b) + 0.25) * kBinsBetween;
    Array counts = Array::Zero(kBinsBetween * 3 / 2);
    for (Index row = 0; row < bin.size(); ++row) {
      if (separated[row] > apart && bin[row] >= 0 && bin[row] < counts.size())
        counts[static_cast<Index>(bin[row])] += members[row];
    }
    // Narrower windows are more in number, so each must do better.
    for (Index width = kBinsBetween / 2; width >= 2; width /= 2, score += 0.7) {
      const Index at_a = kBinsBetween / 4 - width / 2, at_b = at_a + kBinsBetween;
      const double peak = std::min(counts.segment(at_a, width).sum(), counts.segment(at_b, width).sum());
      for (Index at = at_a + width; at + width <= at_b; ++at) {
        const double low = counts.segment(at, width).sum();
        if (low < kValleyDepth * peak && peak - low > score * std::sqrt(peak + low)) return true;
      }
    }
    return false;
  }

  // Where noise fans out, its quantiles have different slopes too, but stay the same number of scales apart.
  bool effects_differ_materially(Index a, Index b) const {
    const Array meet = placed_.meeting(a, b), effect = placed_.dose_effect.col(b) - placed_.dose_effect.col(a);
    const double scale = std::sqrt(mean_of(placed_.noise(a, b).square(), meet));
    const Array along_dose = effect + mean_of(placed_.gap(a, b) - effect, meet);
    const Array fan = (placed_.dose_spread - mean_of(placed_.dose_spread, meet)).exp();
    return std::min(deviation_of(effect, meet), deviation_of(along_dose / fan, meet)) > kLeastEffect * scale;
  }

  const Fitted& fit_;
  Placement placed_;
  Array outcome_, dose_, dither_;
  Matrix covariance_;
};

}  // namespace

// The closest pairs go first. A group is judged by its largest component, so a broad one cannot bridge two clusters.
Merged merge_components(const Subsample& sample, const Fitted& fit) {
  const Index components = fit.mixture.form.components;
  Indices leader = up_to(components);
  if (components == 1) return {leader};
  const Judge judge(sample, fit);
  std::vector<std::tuple<double, Index, Index>> pairs;
  for (Index b = 0; b < components; ++b) {
    for (Index a = 0; a < b; ++a) pairs.emplace_back(judge.distance(a, b), a, b);
  }
  std::ranges::sort(pairs);
  Eigen::ArrayXXd members = judge.placed().posterior.colwise() * judge.placed().weight;
  for (const auto& [distance, first, second] : pairs) {
    Index a = leader[first], b = leader[second];
    if (a == b || judge.distinct(a, b, members.col(a), members.col(b))) continue;
    if (fit.moments.sizes[a] < fit.moments.sizes[b]) std::swap(a, b);
    members.col(a) += members.col(b);
    std::ranges::replace(leader, b, a);
  }
  // Two clusters' tails are broad enough to merge with each other first. Each goes back to the cluster that it follows.
  bool straddled = false;
  for (Index k = 0; k < components; ++k) {
    for (Index other = 0; other < components && leader[k] != k; ++other) {
      if (leader[other] != other || other == leader[k]) continue;
      const double straying = judge.straying(k, leader[k], other);
      if (straying > 1 / kClearlyNearer && !judge.distinct(k, other, members.col(k), members.col(other))) {
        leader[k] = other;
      } else {
        straddled |= straying > kClearlyNearer && judge.effects_differ_surely(leader[k], other);
      }
    }
  }
  return {leader, straddled};
}

}  // namespace cldrf
