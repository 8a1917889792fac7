#include "paper/units.hpp"

#include <utility>

namespace cldrf {

UnitChoices::UnitChoices(Blocks& blocks, Index clusters, const std::function<void(Strips&)>& costs) {
  const Block& block = blocks.block();
  const Strip& units = block[block.slot_of_id(kPanelUnit)];
  Strips each(clusters);
  std::vector<double> totals(clusters);
  Index rows = 0;
  const auto choose = [&] {
    labels_.resize(rows, static_cast<std::int32_t>(std::ranges::min_element(totals) - totals.begin()));
    std::ranges::fill(totals, 0);
  };
  for (double last = -1; blocks.next();) {
    costs(each);
    for (Index i = 0; i < block.rows; ++i, ++rows) {
      if (std::exchange(last, units[i]) != units[i]) choose();
      for (Index k = 0; k < clusters; ++k) totals[k] += std::isnan(each[k][i]) ? 0 : block[kWeight][i] * each[k][i];
    }
  }
  choose();
  blocks.rewind();
}

void UnitChoices::label(Block& block) {
  std::copy_n(&labels_[done_], block.rows, block[kLabel].data());
  done_ += block.rows;
}

Labels unit_partition(const Subsample& sample, Index clusters, Index start, Random& random) {
  // Units are numbered as they are met, so that their codes do not matter.
  const std::int32_t* codes = sample.table.id(kPanelUnit);
  Indices number(*std::max_element(codes, codes + sample.count()) + 1, -1);
  Index units = 0;
  for (Index row = 0; row < sample.count(); ++row) {
    if (number[codes[row]] < 0) number[codes[row]] = units++;
  }
  const auto totals = [&](const Array& values) {
    Array sums = Array::Zero(units);
    for (Index row = 0; row < sample.count(); ++row) sums[number[codes[row]]] += values[row];
    return sums;
  };
  const Array outcome = sample.column(kOutcome), dose = sample.column(kDose);
  const Array rows = totals(Array::Ones(sample.count())), doses = totals(dose);
  Array key = totals(outcome) / rows;
  if (start == 1) key = (totals(outcome * dose) - key * doses) / (totals(dose * dose) - doses * doses / rows + 1e-3);
  for (Index unit = 0; start > 1 && unit < units; ++unit) key[unit] = random.uniform();
  const Labels of_unit = by_rank(key, clusters);
  Labels labels(sample.count());
  for (Index row = 0; row < sample.count(); ++row) labels[row] = of_unit[number[codes[row]]];
  return labels;
}

}  // namespace cldrf
