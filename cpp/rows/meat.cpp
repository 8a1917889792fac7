#include "rows/meat.hpp"

#include "algebra/dense.hpp"

namespace cldrf {
namespace {

Index equations_in(const std::vector<Strips>& parts) {
  Index count = 0;
  for (const Strips& part : parts) count += count_of(part);
  return count;
}

void add_row(const std::vector<Strips>& parts, Index row, Eigen::Ref<Vector> total) {
  Index j = 0;
  for (const Strips& part : parts) {
    for (const Strip& values : part) total[j++] += values[row];
  }
}

}  // namespace

void Meat::add_products(const std::vector<Strips>& parts, const Indices& active, const Strip& weight, Index rows) {
  for (const Index a : active) {
    const Columns left = columns_of(parts[a]);
    for (const Index b : active) {
      if (b > a) continue;
      Matrix& sum = sums_[a * count_of(parts) + b];
      if (sum.size() == 0) sum.setZero(count_of(parts[a]), count_of(parts[b]));
      if (a == b) {
        add_gram(left, weight, rows, sum);
      } else {
        add_cross(left, columns_of(parts[b]), weight, rows, sum);
      }
    }
  }
}

// Of what was drawn independently: units, or rows.
void Meat::add_draws(const std::vector<Strips>& parts, const Indices& active, const Strip& strata, Index rows) {
  Strip weight = ones();
  for (Index row = 0, size = equations_in(parts); sampling_.stratified() && row < rows; ++row) {
    weight[row] = few_units_factor(sampling_.strata[static_cast<Index>(strata[row])]);
    add_row(parts, row, column_for(strata[row], size, sum(kByStratum)));
  }
  add_products(parts, active, weight, rows);
}

void Meat::add(const Indices& active, const Block& block, const Strip& copies) {
  const Strip &unit = block[kUnit], &stratum = sampling_.stratified() ? block[block.slot_of_id(kStratum)] : strata_;
  if (!sampling_.with_units) {
    return sampling_.stratified() ? add_draws(parts_, active, stratum, block.rows)
                                  : add_products(parts_, active, copies, block.rows);
  }
  if (totals_.empty()) {
    for (const Strips& part : parts_) totals_.push_back(zero_strips(count_of(part)));
    factors_.assign(parts_.size(), ones());
  }
  for (Index begin = 0, end = 0; begin < block.rows; begin = end) {
    while (end < block.rows && unit[end] == unit[begin]) ++end;
    if (unit[begin] != unit_) {
      close_unit(active, false);
      unit_ = unit[begin], strata_[open_] = stratum[begin];
    }
    runs_.push_back({begin, end, open_});
    if (correction_) correction_->add(begin, end);
    if (sampling_.two_way) add_to_cells(block[block.slot_of_id(kSecondUnit)], begin, end);
  }
  add_runs(active);
}

// A strip at a time, as the same row of many strips would compete for one line of the cache.
void Meat::add_runs(const Indices& active) {
  for (const Index a : active) {
    for (Index j = 0; j < count_of(parts_[a]); ++j) {
      const double* const values = parts_[a][j].data();
      for (const Run& run : runs_) totals_[a][j][run.place] += std::reduce(values + run.begin, values + run.end);
    }
  }
  runs_.clear();
}

void Meat::close_unit(const Indices& active, bool last) {
  if (unit_ < 0) return;
  if (correction_) correction_->close(totals_, factors_, open_, strata_[open_]);
  if (sampling_.two_way) close_cells(last);
  if (++open_ < kBlockRows && !last) return;
  add_runs(active);
  for (const Index a : active) {
    for (Strip& total : totals_[a]) total *= factors_[a];
  }
  add_draws(totals_, active, strata_, open_);
  column_for(0, 1, sum(kUnits))[0] += static_cast<double>(open_);
  for (Strips& part : totals_) {
    for (Strip& total : part) total.setZero();
  }
  open_ = 0;
}

void Meat::add_to_cells(const Strip& second_units, Index begin, Index end) {
  const Index size = equations_in(parts_);
  for (Index row = begin; row < end; ++row) {
    const auto second = static_cast<Index>(second_units[row]);
    if (second >= count_of(cell_of_)) cell_of_.resize(second + 1, -1);
    Index& cell = cell_of_[second];
    if (cell < first_open_ || cell >= count_of(second_units_) || second_units_[cell] != second)
      cell = count_of(second_units_), second_units_.push_back(second);
    add_row(parts_, row, column_for(static_cast<double>(cell), size, cells_));
  }
}

void Meat::close_cells(bool last) {
  const Index count = first_open_ = count_of(second_units_), size = cells_.rows();
  if (count < kBlockRows && !last) return;
  for (Index cell = 0; cell < count; ++cell)
    column_for(static_cast<double>(second_units_[cell]), size, sum(kBySecondUnit)) += cells_.col(cell);
  if (sum(kOfCells).size() == 0) sum(kOfCells).setZero(size, size);
  add_crossproduct(cells_.leftCols(count).transpose(), sum(kOfCells));
  cells_.leftCols(count).setZero(), second_units_.clear(), first_open_ = 0;
}

void Meat::finish(const Indices& active) { close_unit(active, true); }

WholeMeat::WholeMeat(const Matrix* sums, Index parts) : starts{0} {
  for (Index a = 0; a < parts; ++a) starts.push_back(starts.back() + sums[a * parts + a].rows());
  matrix.setZero(starts.back(), starts.back());
  for (Index a = 0; a < parts; ++a) {
    for (Index b = 0; b <= a; ++b) {
      const Matrix& sum = sums[a * parts + b];
      matrix.block(starts[a], starts[b], sum.rows(), sum.cols()) = sum;
    }
  }
  matrix = symmetric(std::move(matrix));
}

Matrix WholeMeat::between(Index a, Index b) const {
  return matrix.block(starts[a], starts[b], starts[a + 1] - starts[a], starts[b + 1] - starts[b]);
}

void centre_within_strata(const Matrix* sums, const Sampling& sampling, WholeMeat& meat) {
  Matrix totals = sums[Meat::place(Meat::kByStratum, count_of(meat.starts) - 1)];
  for (Index h = 0; h < totals.cols(); ++h) {
    const double count = h < sampling.strata.size() ? sampling.strata[h] : 0;
    totals.col(h) *= count > 1 ? 1 / std::sqrt(count - 1) : 0;
  }
  add_crossproduct(totals.transpose(), meat.matrix, -1);
  meat.matrix = symmetric(std::move(meat.matrix));
}

}  // namespace cldrf
