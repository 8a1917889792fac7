#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// How a mixture's sampling error reaches one cluster's memberships, for estimators outside the influence pass.
// Both are rows × the mixture's parameters.
struct MembershipError {
  Matrix pull;   // each row's part in the parameters' error
  Matrix drift;  // how the log of each row's membership moves with them
};

MembershipError membership_error(const Summary& summary, const Table& table, Index cluster, Runtime& runtime);

}  // namespace cldrf
