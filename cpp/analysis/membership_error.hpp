#pragma once

#include "pipeline/summary.hpp"

namespace cldrf {

// How a mixture's sampling error reaches one cluster's memberships, for estimators outside the influence pass.
// Both are rows × the mixture's parameters.
struct MembershipError {
  Matrix influence;  // each row's influence on their estimate
  Matrix gradient;   // the gradient of the log of each row's membership
};

MembershipError membership_error(const Summary& summary, const Table& table, Index cluster, Runtime& runtime);

}  // namespace cldrf
