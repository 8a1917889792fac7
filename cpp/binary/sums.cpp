#include "binary/sums.hpp"

#include "rows/meat.hpp"
#include "rows/unit_leverage.hpp"

namespace cldrf::binary {
namespace {

struct Work final : Pass {
  Work(std::function<Sums(Blocks&)> work, bool with_units) : work(std::move(work)), with_units(with_units) {}
  Sums sum(Blocks& blocks) const override { return work(blocks); }
  bool by_unit() const override { return with_units; }

  std::function<Sums(Blocks&)> work;
  bool with_units;
};

class ResidualCorrection final : public UnitCorrection {
 public:
  // `totals` is the regression's Gram matrix and its weight.
  ResidualCorrection(const Residuals& residuals, const Sums& totals, Matrix* sums)
      : residuals_(residuals),
        solved_(product(Cholesky(totals[0]).inverse(), residuals.contrasts)),
        leverage_(symmetric(totals[0]), totals[1](0), residuals.contrasts, sums) {}

  void load(const Block& block) {
    Strip weight, residual;
    residuals_.of(block, design_, weight, residual);
    scores_ = design_;
    for (Strip& score : scores_) score *= weight * residual;
    leverage_.load(columns_of(design_), columns_of(scores_), weight, weight, block.rows);
  }

  void add(Index begin, Index end) override { leverage_.add(begin, end); }

  void close(std::vector<Strips>& totals, Strips& factors, Index place, double) override {
    const auto [factor, rest] = leverage_.close();
    factors[0][place] = factor;
    for (Index k = 0; rest.size() > 0 && k < solved_.cols(); ++k) totals[0][k][place] += solved_.col(k).dot(rest);
  }

  void finish() { leverage_.finish(); }

 private:
  const Residuals& residuals_;
  Matrix solved_;
  UnitLeverage leverage_;
  Strips design_, scores_;
};

Sums gram_and_weight(const Rows& rows, const Residuals& residuals) {
  const Sums zeros{Matrix::Zero(residuals.contrasts.rows(), residuals.contrasts.rows()), Matrix::Zero(1, 1)};
  return sum_blocks(rows, zeros, [&, design = Strips()](const Block& block, Sums& sums) mutable {
    Strip weight, residual;
    residuals.of(block, design, weight, residual);
    add_gram(columns_of(design), weight, block.rows, sums[0]);
    sums[1](0) += weight.sum();
  });
}

}  // namespace

Sums sum_blocks(const Rows& rows, const Sums& zeros, const std::function<void(const Block&, Sums&)>& add_block) {
  const auto work = [&](Blocks& blocks) {
    Sums sums = zeros;
    for (const auto own = add_block; blocks.next();) own(blocks.block(), sums);
    return sums;
  };
  return rows.sum(Work(work, false));
}

Matrix by_row(const Table& table, const Scaling& scaling, Runtime& runtime, Index count, const RowValues& values) {
  Matrix all(table.rows, count);
  for_each_task(table, scaling, runtime, [&](Blocks& blocks) {
    for (Strips strips(count); blocks.next();) {
      values(blocks.block(), strips);
      for (Index j = 0; j < count; ++j) blocks.store(strips[j], all.col(j).data());
    }
  });
  return all;
}

Sandwich sandwich(const Rows& rows, Index count, const std::optional<Residuals>& residuals,
                  const RowValues& influence) {
  const Sampling sampling{.with_units = residuals.has_value()};
  const Sums totals = residuals ? gram_and_weight(rows, *residuals) : Sums();
  const Index of_leverage = Meat::place(Meat::kFurtherSums, 1);
  const auto work = [&](Blocks& blocks) {
    Sums sums(of_leverage + UnitLeverage::sums_for(count));
    std::vector<Strips> parts{Strips(count)};
    const auto correction =
        residuals ? std::make_unique<ResidualCorrection>(*residuals, totals, &sums[of_leverage]) : nullptr;
    Meat meat(parts, sums.data(), sampling, correction.get());
    while (blocks.next()) {
      influence(blocks.block(), parts[0]);
      if (correction) correction->load(blocks.block());
      meat.add({0}, blocks.block(), ones());
    }
    meat.finish({0});
    if (correction) correction->finish();
    return sums;
  };
  const Sums sums = rows.sum(Work(work, sampling.with_units));
  if (!residuals) return {symmetric(sums[0])};
  const double units = sums[Meat::place(Meat::kUnits, 1)](0);
  return {symmetric(sums[0]), UnitLeverage::freedom(&sums[of_leverage], count).cwiseMin(units - 1)};
}

}  // namespace cldrf::binary
