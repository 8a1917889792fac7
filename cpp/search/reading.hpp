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

using Search = std::function<Findings(const Reading&)>;

// Rows at the outcome's least or greatest value may be there for reasons of their own, or because it was censored.
// Returns the reading that BIC prefers. `sample` holds all kinds of rows, and `recording` has no point mass read as a
// limit. The default search is `search_mixtures`, and correlated rows are discounted for it.
Reading best_reading(const Subsample& sample, const Recording& recording, const Indices& allowed,
                     const Search& search = nullptr);

}  // namespace cldrf
