#pragma once

// The constants of the rules that count clusters. docs/clusters.md has the rules, and what goes wrong without each.

#include "base/loop.hpp"

namespace cldrf {

// Rule 1: curves differ in shape. Gaps are in noise scales.
inline constexpr Index kDoseBins = 16;
inline constexpr double kMaterial = 0.3;  // the deviation of the gap over the doses

// Rule 2: no single surface explains them.
inline constexpr double kJoined = 0.5;        // the gap where the gates meet, over that at all their rows
inline constexpr double kLeastHidden = 0.8;   // the gates' overlap times the squared gap where they meet
inline constexpr double kCliff = 5;           // a gap there that no smooth surface bridges, however little they overlap
inline constexpr double kPlainGap = 4;        // beyond which every row helps to show a valley
inline constexpr Index kValleyRows = 120;     // the furthest apart
inline constexpr Index kValleyParts = 3;      // or one in this many, if that is fewer
inline constexpr double kNearlyAsFar = 0.85;  // and those whose gap is this share of theirs
inline constexpr double kSureValley = 2.5;    // in standard errors below both peaks
inline constexpr double kSlightValley = 0.5;  // the same, between curves that are diverging
inline constexpr double kDiverging = 0.8;     // the deviation of their gap
inline constexpr double kFarDiverging = 2;    // from which a small group needs no valley
inline constexpr double kNarrowerWindow = 0.7;  // further errors for each halving, as narrow windows are many

// Rule 3: other mixtures give the same clusters.
inline constexpr double kSureMember = 0.8;  // the membership from which a row counts
inline constexpr double kAgreement = 0.9;   // of each cluster's rows
inline constexpr double kClose = 10;        // in BIC: a larger count must win by more

// The search.
inline constexpr Index kMostComponents = 12;
inline constexpr Index kPatience = 2;            // components added without gain before it ends
inline constexpr double kRowsPerParameter = 12;  // in each component, for a form that BIC has not chosen
inline constexpr Limits kSearchLimits{40, 6e-5};

}  // namespace cldrf
