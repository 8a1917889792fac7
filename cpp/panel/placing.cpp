#include "panel/placing.hpp"

#include "panel/effects.hpp"

namespace cldrf::panel {

struct Placing::Sums {
  Matrix fields;
  Indices place;  // of each unit's code among them

  // On one thread, as others may be waiting for it.
  Sums(const Table& table, const Scaling& scaling, UnitDesign design) {
    const std::int32_t* codes = table.id(kPanelUnit);
    if (!codes) throw InputError("This fit places whole units, and these rows have none. Give the column of unit.");
    Runtime serial(1, [](const std::string&) {});
    const Rows rows = rows_of(table, scaling, serial);
    if (table.id(kCrossedEffects) && design.effects.size() == 0) design.effects = crossed_effects(rows, design);

    place.assign(table.rows > 0 ? *std::max_element(codes, codes + table.rows) + 1 : 0, -1);
    Index count = 0;
    for (Index row = 0; row < table.rows; ++row) {
      if (place[codes[row]] < 0) place[codes[row]] = count++;
    }
    fields.resize(count_of(UnitBlock(design.columns()).fields), count);
    struct Filling final : Pass {
      const UnitDesign* design;
      Sums* all;

      cldrf::Sums sum(Blocks& blocks) const override {
        Panel panel(blocks, *design);
        panel.take_off(design->effects);
        const Matrix own = sums_of(panel);
        for (Index u = 0; u < own.cols(); ++u) all->fields.col(all->place[panel.units[u].id]) = own.col(u);
        return {};
      }
      bool by_unit() const override { return true; }
    } filling;
    filling.design = &design, filling.all = this;
    rows.sum(filling);
  }
};

Placing::Placing(const UnitMixture& mixture, const Block& block)
    : block_(block), units_(mixture.design.columns()), likelihood_(mixture) {
  const Table& table = block.reader->table();
  sums_ = table.memo.of<Sums>(mixture.design.pilot, table, block.reader->scaling(), mixture.design);
}

const Strips& Placing::update() {
  Index places[kBlockRows];
  const Strip& codes = block_[block_.slot_of_id(kPanelUnit)];
  for (Index i = 0; i < block_.rows; ++i) places[i] = sums_->place[static_cast<Index>(codes[i])];
  units_.load(sums_->fields, places, block_.rows);
  likelihood_.update(units_);
  return likelihood_.posterior;
}

}  // namespace cldrf::panel
