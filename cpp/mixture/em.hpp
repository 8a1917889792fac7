#pragma once

#include "base/loop.hpp"
#include "mixture/moments.hpp"

namespace cldrf {

struct Fitted {
  Mixture mixture;
  Moments moments;  // at its parameters
  Run run;

  bool converged() const { return run.ending == Ending::kConverged; }
  bool collapsed() const { return run.ending == Ending::kCollapsed; }

  // What BIC charges for one more parameter. It is steeper in small samples, as in AICc.
  double penalty() const;
  double bic() const { return penalty() * mixture.form.size() - 2 * moments.log_likelihood; }
};

// EM, on from a fit. It ends early, as collapsed, if a component grows too small to fit. It also gives up once it
// cannot expect to get below `rival_bic`.
Fitted resume_em(const Rows& rows, Fitted fit, const Limits& limits, double rival_bic = INFINITY);

// EM, from a mixture.
Fitted run_em(const Rows& rows, Mixture start, const Limits& limits, double rival_bic = INFINITY);

// EM, from the rows' labels.
Fitted run_em(const Rows& rows, const Form& form, const Limits& limits);

// The fewest rows from which a component's curve can be fitted.
Index least_component_rows(const Scaling& scaling);

}  // namespace cldrf
