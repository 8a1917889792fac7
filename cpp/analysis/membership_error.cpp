#include "analysis/membership_error.hpp"

#include "algebra/least_squares.hpp"

namespace cldrf {

MembershipError membership_error(const Summary& summary, const Table& table, Index cluster, Runtime& runtime) {
  const Assignment& assignment = summary.assignment;
  const Matrix inverse_information = Cholesky(assignment.information).inverse();
  MembershipError error{Matrix(table.rows, inverse_information.rows()), Matrix(table.rows, inverse_information.rows())};
  Blocks blocks(table, summary.scaling, runtime, 0, table.rows);
  Strips scores;
  Strip influence;
  for (Memberships memberships(assignment, blocks.block()); blocks.next();) {
    const Strip inverse_share = memberships.update(true)[cluster].max(1e-100).inverse();
    memberships.slopes(cluster, scores);
    for (Index j = 0; j < count_of(scores); ++j) blocks.store(scores[j] * inverse_share, &error.gradient(0, j));
    memberships.scores(scores);
    for (Index j = 0; j < count_of(scores); ++j) {
      combine(columns_of(scores), &inverse_information(0, j), influence);
      blocks.store(influence, &error.influence(0, j));
    }
  }
  return error;
}

}  // namespace cldrf
