#include "flood/format_one.hpp"

namespace nijimi::flood {

void FormatOneMigration::observe(const std::string& field, const Box& box,
                                 std::span<const double> values) {
  if (domain_.problem.reaches.empty()) return;
  if (field != "depth" && field != "velocity_x") return;
  domain_.cells.visit(box, [&](const Cell& cell) {
    const double value = values[box.position(cell)];
    const bool is_channel = domain_.rivers.pool_in(cell).has_value();
    if (field == "depth" && is_channel) now_channel_[cell] = value;
    if (field == "depth" || !std::isnan(value)) return;
    if (is_channel)
      now_channel_.erase(cell);
    else
      now_land_.push_back(cell);
  });
}

void FormatOneMigration::apply(const Flood& flood, Gauges& gauges) const {
  const Communicator& ranks = domain_.ranks();
  for (const Cell& cell : now_land_)
    write_field(flood, "depth", Box::around(cell), std::array{0.0});
  std::vector<double> gains(domain_.rivers.pools.size());
  for (const auto& [cell, depth] : now_channel_)
    gains[domain_.rivers.pool_in(cell).value_or(0)] += depth * domain_.problem.grid.cell_volume();
  ranks.sum(gains);
  std::vector<double> volumes = flood.rivers().on_host("river_volume");
  for (std::size_t pool = 0; pool < gains.size(); ++pool) volumes[pool] += gains[pool];
  copy_to_device(flood.rivers().arrays().at("river_volume"), volumes);

  // The hazard so far is known only from above.
  for (const Box& slab : slabs(domain_.block())) {
    std::vector<double> hazards(slab.count());
    std::vector<double> speeds(slab.count());
    read_field(domain_, flood, "max_depth", slab, hazards);
    read_field(domain_, flood, "max_speed", slab, speeds);
    for (std::size_t n = 0; n < speeds.size(); ++n) hazards[n] *= speeds[n];
    write_field(flood, "hazard", slab, hazards);
  }
  gauges.take_peaks_from([&](const Cell& cell) {
    double depth = 0;
    if (domain_.block().contains(cell))
      read_field(domain_, flood, "max_depth", Box::around(cell), std::span(&depth, 1));
    return ranks.sum(depth);
  });
}

}  // namespace nijimi::flood
