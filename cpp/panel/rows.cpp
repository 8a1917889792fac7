#include "panel/rows.hpp"

#include "algebra/dense.hpp"

namespace cldrf::panel {
namespace {

double dot(const double* a, const double* b, Index count) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// The weighted mean of the values that are known.
double known_mean(const double* values, const double* weights, Index count) {
  double sum = 0, weight = 1e-300;
  for (Index i = 0; i < count; ++i) {
    if (!std::isnan(values[i])) sum += weights[i] * values[i], weight += weights[i];
  }
  return sum / weight;
}

Index commonest(const Index* labels, Index rows, Index count) {
  Indices votes(count);
  for (Index i = 0; i < rows; ++i) ++votes[labels[i]];
  return std::ranges::max_element(votes) - votes.begin();
}

}  // namespace

Panel::Panel(Blocks& blocks, const UnitDesign& design, Index labels)
    : columns(blocks.count(), design.columns() + 1), seen(rows()) {
  const Block& block = blocks.block();
  const Index outcome = design.columns();
  const bool nested = blocks.table().id(kNestedEffect);
  crossed.resize(std::max<Index>(block.ids - kCrossedEffects, 0));
  Indices given;
  Design summed(design.terms, block), offset_terms(design.offset_terms, block);
  Strip offset = Strip::Zero();
  for (Index first = 0, cell = -1; blocks.next(); first += block.rows) {
    const auto copy = [&](const Strip& from, double* to) { std::copy_n(from.data(), block.rows, to + first); };
    const auto code = [&](Index which, Index i) { return static_cast<Index>(block[block.slot_of_id(which)][i]); };
    if (!design.offset_terms.empty()) combine(offset_terms.build(), design.offset.data(), offset);
    Strip values = block[kOutcome];
    for (const double mass : design.point_masses) values = ((values - mass).abs() < 1e-9).select(NAN, values);
    if (const auto& logarithm = design.logarithm) values = values.isNaN().select(values, logarithm->of(values));
    copy(values - offset, &columns(0, outcome));
    copy(block[kDose], &columns(0, kSlope));
    const Columns& terms = summed.build();
    for (Index j = 0; j < count_of(terms); ++j) copy(*terms[j], &columns(0, kFirstTerm + j));
    for (Index i = 0; i < block.rows; ++i) {
      const bool fresh = units.empty() || units.back().id != code(kPanelUnit, i);
      if (fresh) units.push_back({code(kPanelUnit, i), first + i, 0, static_cast<Index>(block[kUnit][i])});
      ++units.back().rows, units.back().weight += block[kWeight][i];
      if (design.logarithm && !std::isnan(values[i])) {
        const Standardisation& logs = design.logarithm->standardisation;
        units.back().stretch -= logs.restore(values[i]) + std::log(logs.scale);
      }
      const Index before = std::exchange(cell, nested ? code(kNestedEffect, i) : 0);
      if (design.within && (fresh || cell != before)) cells.push_back(first + i);
      for (Index j = 0; j < count_of(crossed); ++j) crossed[j].push_back(code(kCrossedEffects + j, i));
      if (labels > 0) given.push_back(static_cast<Index>(block[kLabel][i]));
    }
  }
  cells.push_back(rows());
  dose = columns.col(kSlope);
  columns.col(kLevel).setOnes();

  means.resize(outcome, count_of(units));
  for (Index u = 0, cell = 0; u < count_of(units); ++u) {
    Unit& unit = units[u];
    for (Index row = unit.begin; row < unit.begin + unit.rows; ++row)
      unit.freedom += seen[row] = !std::isnan(columns(row, outcome) + dose[row]);
    unit.weight /= unit.rows, unit.stretch /= std::max(unit.freedom, 1.0);
    const double* const counted = unit.freedom > 0 ? &seen[unit.begin] : &columns(unit.begin, kLevel);
    const auto mean = [&](Index j) { return known_mean(&columns(unit.begin, j), counted, unit.rows); };
    std::fill_n(&columns(unit.begin, kMeanDose), unit.rows, mean(kSlope));
    for (Index j = 0; j < outcome; ++j) means(j, u) = mean(j);
    for (; cells[cell] < unit.begin + unit.rows; ++cell)
      unit.freedom -= std::any_of(&seen[cells[cell]], seen.data() + cells[cell + 1], [](double r) { return r > 0; });
    if (labels > 0) unit.label = commonest(&given[unit.begin], unit.rows, labels);
  }
  for (Index j = 0; j <= outcome; ++j) columns.col(j) = prepared(columns.col(j));
}

Index Panel::levels() const { return crossed.empty() || rows() == 0 ? 0 : std::ranges::max(crossed.back()) + 1; }

Vector Panel::prepared(Vector values) const {
  for (Index row = 0; row < rows(); ++row) values[row] = seen[row] > 0 ? values[row] : 0;
  for (Index cell = 0; cell + 1 < count_of(cells); ++cell) {
    const Index begin = cells[cell], count = cells[cell + 1] - begin;
    const double* const counted = seen.data() + begin;
    const double mean = dot(counted, &values[begin], count) / (dot(counted, counted, count) + 1e-300);
    for (Index i = 0; i < count; ++i) values[begin + i] -= mean * counted[i];
  }
  return values;
}

Vector Panel::by_row(const Vector& effects) const {
  Vector values = Vector::Zero(rows());
  for (const Indices& codes : crossed) {
    for (Index row = 0; row < rows(); ++row) values[row] += codes[row] < effects.size() ? effects[codes[row]] : 0;
  }
  return prepared(std::move(values));
}

Vector Panel::by_level(const Vector& values, Index count) const {
  Vector totals = Vector::Zero(count);
  for (const Indices& codes : crossed) {
    for (Index row = 0; row < rows(); ++row) totals[codes[row]] += seen[row] * values[row];
  }
  return totals;
}

void Panel::take_off(const Vector& effects) {
  if (effects.size() > 0) columns.col(columns.cols() - 1) -= by_row(effects);
}

Panel panel_of(const Table& table, const Scaling& scaling, Runtime& runtime, const UnitDesign& design, Index labels) {
  const Indices order = order_by_unit(table);
  Blocks blocks(table, scaling, runtime, 0, table.rows, order.empty() ? nullptr : order.data());
  return {blocks, design, labels};
}

Precision::Precision(const Panel& panel, const Vector& variation, const Vector& residual)
    : panel_(panel), weights_(count_of(panel.units)) {
  const double freedom = std::exp(variation[kLogFreedom]), noise = std::exp(2 * variation[kLogNoise]);
  for (Index u = 0; u < weights_.size(); ++u) {
    const Panel::Unit& unit = panel.units[u];
    const double *ones = &panel.columns(unit.begin, kLevel), *doses = &panel.columns(unit.begin, kSlope);
    lines_.emplace_back(dot(ones, ones, unit.rows), dot(ones, doses, unit.rows), dot(doses, doses, unit.rows),
                        variation);
    const double* left = residual.data() + unit.begin;
    const double squares = std::abs(dot(left, left, unit.rows) - line_of(u, residual).explained);
    weights_[u] = unit.weight * (freedom + unit.freedom) / (freedom + squares / noise);
  }
}

OwnLine<double>::Fit Precision::line_of(Index u, const Vector& values) const {
  const Panel::Unit& unit = panel_.units[u];
  const auto with = [&](Index j) { return dot(&panel_.columns(unit.begin, j), values.data() + unit.begin, unit.rows); };
  return lines_[u].of(with(kLevel), with(kSlope));
}

Vector Precision::operator()(Vector values) const {
  for (Index u = 0; u < weights_.size(); ++u) {
    const auto line = line_of(u, values);
    for (Index row = panel_.units[u].begin, end = row + panel_.units[u].rows; row < end; ++row) {
      values[row] -= line.level * panel_.columns(row, kLevel) + line.slope * panel_.columns(row, kSlope);
      values[row] *= weights_[u];
    }
  }
  return values;
}

Vector Precision::weights() const {
  Vector weights(panel_.rows());
  for (Index u = 0; u < weights_.size(); ++u)
    std::fill_n(&weights[panel_.units[u].begin], panel_.units[u].rows, weights_[u]);
  return weights;
}

}  // namespace cldrf::panel
