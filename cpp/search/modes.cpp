#include "search/modes.hpp"

#include "base/random.hpp"
#include "search/constants.hpp"

namespace cldrf {
namespace {

constexpr Index kBinsBetween = 16, kBinsBeyond = kBinsBetween / 4;  // two means, and each of them

// Whether a window between the two means holds surely fewer rows than that around either.
bool has_valley(const Array& counts, double errors) {
  for (Index width = kBinsBetween / 2; width >= 2; width /= 2, errors += kNarrowerWindow) {
    const Index at_a = kBinsBeyond - width / 2, at_b = at_a + kBinsBetween;
    const double peak = std::min(counts.segment(at_a, width).sum(), counts.segment(at_b, width).sum());
    for (Index at = at_a + width; at + width <= at_b; ++at) {
      const double low = counts.segment(at, width).sum();
      if (peak - low > errors * std::sqrt(peak + low)) return true;
    }
  }
  return false;
}

}  // namespace

Modes::Modes(const Subsample& sample, const Form& form, const Placement& placed)
    : form_(form), placed_(placed), outcome_(sample.column(kOutcome)), dither_(sample.count()) {
  if (form.logarithm) outcome_ = form.logarithm->of(outcome_);
  // The steps of a rounded outcome are no valleys.
  Random random(0, 0);
  for (double& value : dither_) value = form.recording.step * (random.uniform() - 0.5);
}

// The members among which a valley would show best, and no censoring limit hides it.
Array Modes::furthest_apart(const Group& a, const Group& b, const Meeting& meeting) const {
  const Array members = a.members + b.members;
  Array apart = meeting.separation;
  for (const CensoringLimit& limit : form_.recording.censoring) {
    const Array room = limit.side * (form_.on_scale(limit.value) - outcome_ + (a.residual + b.residual) / 2);
    apart = (room > meeting.gap * kBinsBeyond / kBinsBetween).select(apart, 0.0);
  }
  Array ranked = (members > placed_.weight / 2).select(apart, 0.0);
  const Index rank = std::min<Index>((ranked > 0).count() / kValleyParts, kValleyRows);
  std::nth_element(ranked.begin(), ranked.begin() + rank, ranked.end(), std::greater());
  return (apart > std::min(kNearlyAsFar * ranked[rank], kPlainGap)).select(members, 0.0);
}

bool Modes::are_parted(const Group& a, const Group& b, double errors) const {
  // Pieces of one bent surface also lie far apart, but only where the gate knows which of them a row is on.
  const Meeting meeting(placed_, a, b);
  if (mean_of(meeting.gap, meeting.weight) < kJoined * mean_of(meeting.gap, a.members + b.members)) return false;
  const double gap = meeting.distance(), overlap = meeting.weight.sum() / std::min(a.members.sum(), b.members.sum());
  if (gap < kCliff && overlap * square(gap) < kLeastHidden) return false;

  const Array weight = furthest_apart(a, b, meeting),
              bin = (a.residual + dither_) / (a.residual - b.residual) * kBinsBetween + kBinsBeyond;
  Array counts = Array::Zero(kBinsBetween + 2 * kBinsBeyond);
  for (Index row = 0; row < bin.size(); ++row) {
    if (bin[row] >= 0 && bin[row] < counts.size()) counts[static_cast<Index>(bin[row])] += weight[row];
  }
  return has_valley(counts, errors);
}

}  // namespace cldrf
