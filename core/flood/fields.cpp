#include "flood/fields.hpp"

#include "flood/surface/cell_fields.hpp"
#include "model/changes.hpp"

namespace nijimi::flood {
namespace {

struct FloodField {
  FieldInfo info;
  Reals (*stored)(const Flood&);  // or what it is derived from
  const char* in_rivers;          // the same for a river's pools, if there is any
  bool is_over_ground = false;    // a level, which is stored as a depth
};

const std::vector<FloodField>& field_table() {
  using enum FieldInfo::Role;
  using enum io::Style;
  constexpr Place centres = Place::centres;
  constexpr auto thickness = "flood_water_thickness";
  constexpr auto height = "water_surface_height_above_reference_datum";
  const auto depth = [](const Flood& flood) { return flood.surface().state().water.depth; };
  const auto max_depth = [](const Flood& flood) { return flood.surface().maps().max_depth; };
  static const std::vector<FloodField> table{
      {{"depth", "m", "depth", thickness, centres, frames, layer, true, 0}, depth, "river_level"},
      {{"level", "m", "water level", height, centres, frames, warm, false, 0},
       depth,
       "river_level",
       true},
      {{"velocity_x", "m/s", "velocity along x", "", centres, frames, diverging, true, 0},
       [](const Flood& flood) { return flood.surface().state().water.u; },
       "river_part_speed"},
      {{"velocity_y", "m/s", "velocity along y", "", centres, frames, diverging, true, 0},
       [](const Flood& flood) { return flood.surface().state().water.v; },
       "river_part_speed"},
      {{"elevation", "m", "elevation of the ground", "surface_altitude", centres, fixed, relief,
        false, 0},
       [](const Flood& flood) { return flood.surface().ground(); },
       nullptr},
      {{"max_depth", "m", "greatest depth", thickness, centres, map, layer, true, 0},
       max_depth,
       "river_max_depth"},
      {{"max_level", "m", "highest water level", height, centres, map, warm, false, 0},
       max_depth,
       "river_max_depth",
       true},
      {{"max_speed", "m/s", "greatest speed", "flood_water_speed", centres, map, layer, true, 0},
       [](const Flood& flood) { return flood.surface().maps().max_speed; },
       "river_max_speed"},
      {{"hazard", "m2/s", "greatest depth times speed", "", centres, map, layer, true, 0},
       [](const Flood& flood) { return flood.surface().maps().hazard; },
       "river_hazard"},
      {{"arrival_time", "s", "time until first flooded",
        "time_when_flood_water_rises_above_threshold", centres, map, warm, true, 0},
       [](const Flood& flood) { return flood.surface().maps().arrival; },
       "river_arrival"},
      {{"infiltration", "m", "depth that has soaked in", "", centres, map, layer, true, 0, true},
       [](const Flood& flood) { return flood.soaked(); },
       nullptr}};
  return table;
}

const FloodField& field_named(const std::string& name) {
  return *std::ranges::find(field_table(), name,
                            [](const FloodField& field) { return field.info.name; });
}

// Of the flow in a pool: one part of a unit vector.
double direction_in(const RiverMap& map, int pool, int axis,
                    const std::vector<double>& discharges) {
  const auto [first, count] = map.pools[pool].links;
  Point sum{};
  for (const int link : std::span(map.pool_links).subspan(first, count)) {
    const Point& from = map.pool_places[map.links[link].pools[0]];
    const Point& to = map.pool_places[map.links[link].pools[1]];
    for (int each = 0; each < 2; ++each)
      sum[each] += discharges[link] * (to[each] - from[each]) / map.links[link].length;
  }
  return sum[axis] == 0 ? 0 : sum[axis] / distance_in_plan(sum, {});
}

// What the rivers show in the cells between their banks.
class ChannelView {
 public:
  ChannelView(const RiverMap& map, const Rivers& rivers, const FloodField& field)
      : map_(map),
        field_(field),
        is_map_(field.info.role == FieldInfo::Role::map),
        heights_(rivers.on_host(is_map_ ? "river_max_depth" : "river_level")),
        discharges_(rivers.on_host("river_discharge")) {
    if (field.in_rivers != nullptr) stored_ = rivers.on_host(field.in_rivers);
  }

  double ground(const ChannelCell& cell) const {
    return map_.storage(cell.pool).bottom() + cell.lift;
  }

  double value(const ChannelCell& cell) const {
    const std::string& name = field_.info.name;
    if (field_.in_rivers == nullptr) return name == "elevation" ? ground(cell) : 0;
    const double deepest = heights_[cell.pool] - (is_map_ ? 0 : map_.storage(cell.pool).bottom());
    const double depth = std::max(deepest - cell.lift, 0.0);
    if (name.ends_with("depth") || field_.is_over_ground) return depth;
    if (name == "arrival_time") return depth > 0 ? stored_[cell.pool] : -1;
    if (depth == 0) return 0;
    const double own = stored_[3 * cell.pool + cell.part];
    if (is_map_) return name == "hazard" ? own * depth / deepest : own;
    return own * direction_in(map_, cell.pool, name.back() - 'x', discharges_);
  }

 private:
  const RiverMap& map_;
  const FloodField& field_;
  bool is_map_;
  std::vector<double> heights_;  // the greatest depths for a map, or else the levels
  std::vector<double> discharges_, stored_;
};

}  // namespace

FieldTable flood_fields(const FloodCase& problem) {
  FieldTable fields;
  for (const FloodField& field : field_table()) {
    if (field.info.name != "infiltration" || problem.storage_suction) fields.push_back(field.info);
  }
  return fields;
}

void read_field(const Domain& domain, const Flood& flood, const std::string& name, const Box& box,
                std::span<double> values) {
  const FloodField& field = field_named(name);
  const SurfaceState& land = flood.surface().state();
  download_land(field.stored(flood), land, box, values);
  std::vector<double> grounds(field.is_over_ground ? values.size() : 0);
  if (field.is_over_ground) download_land(flood.surface().ground(), land, box, grounds);
  const Box grid = domain.problem.grid.box();
  std::optional<ChannelView> rivers;
  for (auto entry = domain.rivers.channel.lower_bound(grid.position(box.lo));
       entry != domain.rivers.channel.end() &&
       entry->first <= grid.position(box.cell_at(box.count() - 1));
       ++entry) {
    const Cell cell = grid.cell_at(entry->first);
    if (!box.contains(cell)) continue;
    if (!rivers) rivers.emplace(domain.rivers, flood.rivers(), field);
    values[box.position(cell)] = rivers->value(entry->second);
    if (field.is_over_ground) grounds[box.position(cell)] = rivers->ground(entry->second);
  }

  // A cell that never is flooded has no arrival time and no highest level.
  const double least = name == "arrival_time" ? 0
                       : name == "max_level"  ? domain.problem.arrival_depth
                                              : -INFINITY;
  for (double& value : values) value = value >= least ? value : NAN;
  for (std::size_t n = 0; n < grounds.size(); ++n) values[n] += grounds[n];
}

void write_field(const Flood& flood, const std::string& name, const Box& box,
                 std::span<const double> values) {
  upload_land(values, name == "arrival_time" ? -1 : 0, box, flood.surface().state(),
              field_named(name).stored(flood));
}

void change_field(const Domain& domain, const Flood& flood, const std::string& name,
                  std::span<const double> values) {
  const Grid& grid = domain.problem.grid;
  const auto on_land = [&](const char* field) {
    std::vector<double> all(values.size());
    download_land(field_named(field).stored(flood), flood.surface().state(), grid.box(), all);
    return all;
  };
  const std::vector<double> grounds = on_land("elevation");
  require_at_least(name == "depth" ? 0 : -INFINITY, name, values, grid,
                   [&](Count n) { return !std::isnan(grounds[n]); });
  std::vector<double> own(values.begin(), values.end());
  for (std::size_t n = 0; n < own.size() && name == "level"; ++n)
    own[n] = std::max(own[n] - grounds[n], 0.0);
  write_field(flood, name, grid.box(), own);

  // Dry ground has no velocity.
  const std::vector<double> depths = on_land("depth");
  for (const char* velocity : {"velocity_x", "velocity_y"}) {
    own = on_land(velocity);
    for (std::size_t n = 0; n < own.size(); ++n) own[n] = depths[n] > still_depth ? own[n] : 0;
    write_field(flood, velocity, grid.box(), own);
  }
}

}  // namespace nijimi::flood
