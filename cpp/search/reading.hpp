#pragma once

#include "search/search.hpp"

namespace cldrf {

// A search under one reading of the values on which many rows lie.
struct Reading {
  Recording recording;
  Subsample free;  // the rows at no point mass
  Candidates candidates;
  Findings findings;
};

// Rows at the outcome's least or greatest value may be there for reasons of their own, or because it was censored.
// Returns the reading that BIC prefers. `sample` holds all kinds of rows, and `recording` has no censoring.
Reading best_reading(const Subsample& sample, const Recording& recording, const Vocabulary& vocabulary,
                     const Indices& allowed, std::uint64_t seed);

}  // namespace cldrf
