#include "analysis/place.hpp"

namespace cldrf {
namespace {

Strip likeliest(const Strips& memberships) {
  Strip labels = Strip::Zero(), largest = memberships[0];
  for (Index c = 1; c < count_of(memberships); ++c) {
    labels = (memberships[c] > largest).select(static_cast<double>(c), labels);
    largest = largest.max(memberships[c]);
  }
  return labels;
}

Strip own_gps(const Summary& summary, const Strip& labels, Block& block) {
  Strip gps = Strip::Zero();
  for (Index c = 0; c < count_of(summary.clusters); ++c) {
    apply(summary.clusters[c].curve.dose, block);
    gps = (labels == static_cast<double>(c)).select(block[kGps], gps);
  }
  return gps * summary.clusters[0].curve.dose.law.gps_unit;
}

}  // namespace

void place_rows(const Summary& summary, Table table, Runtime& runtime, const RowResults& results) {
  if (summary.paper && !table.state) {
    table.state = table.allocate<std::uint8_t>();
    SeedPass nearest;
    nearest.clusters = count_of(summary.clusters);
    nearest.model = summary.paper;
    nearest.whole_units = table.id(kPanelUnit);
    LocalSource(table, runtime).sum(nearest, summary.scaling);
  }
  for_each_task(table, summary.scaling, runtime, [&](Blocks& blocks) {
    for (Memberships memberships(summary.assignment, blocks.block()); blocks.next();) {
      const Strips& shares = memberships.update();
      const Strip labels = likeliest(shares);
      if (results.labels) blocks.store(labels, results.labels);
      if (results.gps) blocks.store(own_gps(summary, labels, blocks.block()), results.gps);
      for (Index c = 0; results.memberships && c < count_of(shares); ++c)
        blocks.store(shares[c], results.memberships + c * table.rows);
    }
  });
}

}  // namespace cldrf
