#pragma once

#include "algebra/lanes.hpp"
#include "mixture/model.hpp"

namespace cldrf {

// The expectation step: what a mixture makes of each row of a block.
class Posterior {
 public:
  struct Component {
    Component() {}  // the first update fills every row, so a short pass need not clear these first
    Strip residual;
    Strip trust;      // the row's EM weight under Student's t, (v + 1) / (v + z²): small for an outlier
    Strip precision;  // the trust over the noise's squared scale on the row's side of the mode
    Strip prior, posterior;
  };

  Posterior(const Mixture& mixture, const Block& block);

  // Brings everything up to date with the block.
  void update() { update(components.size() > 1 ? Work::kAll : Work::kUngated); }

  // Only the posteriors, which is quicker.
  void update_posteriors() { mixture_.form.recording.censoring.empty() ? update(Work::kPosteriors) : update(); }

  double log_likelihood() const;

  // Takes the block's labels as certain.
  void assume_labels();

  // The working residual, which goes with the precision. For a censored row it is imputed.
  const Strip& working_residual(Index k) const { return imputed_.empty() ? components[k].residual : imputed_[k]; }

  // With skewed noise and censoring, for each component: how far the imputed residual overstates the squared score
  // above the mode.
  const Strips& overstated() const { return overstated_; }

  // Of a component's noise.
  Strip inverse_scale(Index k) const { return (shrinkage_ * inverse_scales_[k]).min(most_inverse_scale_); }
  Lanes inverse_scale(Index k, Index i) const {
    return smaller(lanes_of(shrinkage_)[i] * inverse_scales_[k], all_lanes(most_inverse_scale_));
  }

  const Mixture& mixture() const { return mixture_; }
  Index rows() const { return block_.rows; }
  const Columns& mean_columns() const { return mean_.columns(); }
  const Columns& gate_columns() const { return gate_.columns(); }
  const Columns& spread_columns() const { return spread_.columns(); }

  std::vector<Component, Eigen::aligned_allocator<Component>> components;
  const Strip& outcome;  // on the mixture's scale
  const Strip& weight;   // none for a row at a point mass

 private:
  enum class Work { kAll, kUngated, kPosteriors };

  void update(Work work);
  void update_censored_rows();
  void update_logits(Index first, Lanes (&largest)[kAbreast]);
  template <Tail kTail>
  void update_with(Work work);
  template <Tail kTail, Work kWork>
  [[gnu::flatten]] void update_components();

  const Mixture& mixture_;
  const Block& block_;
  Design mean_, gate_, spread_;
  Vector inverse_scales_;
  double most_inverse_scale_;
  Strip logarithm_, weight_off_masses_, shrinkage_ = Strip::Ones(), likelihood_;
  Strips imputed_, overstated_;
  bool updated_ = false;
};

}  // namespace cldrf
