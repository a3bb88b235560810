#include "flood/fields.hpp"

#include "flood/surface/cell_fields.hpp"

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
  using enum plot::Style;
  constexpr Place centres = Place::centres;
  const auto depth = [](const Flood& flood) { return flood.surface().state().water.depth; };
  const auto max_depth = [](const Flood& flood) { return flood.surface().maps().max_depth; };
  static const std::vector<FloodField> table{
      {{"depth", "m", centres, frames, layer, true, 0}, depth, "river_level"},
      {{"level", "m", centres, frames, warm, false, 0}, depth, "river_level", true},
      {{"velocity_x", "m/s", centres, frames, warm, true, 0},
       [](const Flood& flood) { return flood.surface().state().water.u; },
       "river_velocity"},
      {{"velocity_y", "m/s", centres, frames, warm, true, 0},
       [](const Flood& flood) { return flood.surface().state().water.v; },
       "river_velocity"},
      {{"elevation", "m", centres, fixed, relief, false, 0},
       [](const Flood& flood) { return flood.surface().ground(); },
       nullptr},
      {{"max_depth", "m", centres, map, layer, true, 0}, max_depth, "river_max_depth"},
      {{"max_level", "m", centres, map, warm, false, 0}, max_depth, "river_max_depth", true},
      {{"max_speed", "m/s", centres, map, layer, true, 0},
       [](const Flood& flood) { return flood.surface().maps().max_speed; },
       "river_max_speed"},
      {{"hazard", "m2/s", centres, map, layer, true, 0},
       [](const Flood& flood) { return flood.surface().maps().hazard; },
       "river_hazard"},
      {{"arrival_time", "s", centres, map, warm, true, 0},
       [](const Flood& flood) { return flood.surface().maps().arrival; },
       "river_arrival"},
      {{"infiltration", "m", centres, map, layer, true, 0, true},
       [](const Flood& flood) { return flood.soaked(); },
       nullptr}};
  return table;
}

const FloodField& field_named(const std::string& name) {
  return *std::ranges::find(field_table(), name,
                            [](const FloodField& field) { return field.info.name; });
}

double velocity_in(const RiverMap& map, int pool, int axis, const std::vector<double>& by_link) {
  const auto [first, count] = map.pools[pool].links;
  double sum = 0;
  for (const int link : std::span(map.pool_links).subspan(first, count)) {
    const Point& from = map.pool_places[map.links[link].pools[0]];
    const Point& to = map.pool_places[map.links[link].pools[1]];
    sum += by_link[link] * (to[axis] - from[axis]) / map.links[link].length;
  }
  return sum / count;
}

// Calls show(position in the box, what is stored there, the bed) for each cell of a channel.
template <class Show>
void visit_channels(const Domain& domain, const Flood& flood, const FloodField& field,
                    const Box& box, const Show& show) {
  const RiverMap& map = domain.rivers;
  const Box grid = domain.problem.grid.box();
  const auto first = map.channel.lower_bound(grid.position(box.lo));
  const auto end = map.channel.upper_bound(grid.position(box.cell_at(box.count() - 1)));
  if (first == end) return;
  const std::string array = field.in_rivers != nullptr ? field.in_rivers : "";
  const std::vector<double> stored =
      array.empty() ? std::vector<double>{} : flood.rivers().on_host(array);
  for (auto entry = first; entry != end; ++entry) {
    const auto [position, pool] = *entry;
    if (!box.contains(grid.cell_at(position))) continue;
    const double bed = map.storage(pool).bottom();
    const double value = field.info.name == "elevation" ? bed
                         : array.empty()                ? 0
                         : array == "river_level"       ? stored[pool] - bed
                         : array == "river_velocity"
                             ? velocity_in(map, pool, field.info.name.back() - 'x', stored)
                             : stored[pool];
    show(box.position(grid.cell_at(position)), value, bed);
  }
}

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
  visit_channels(domain, flood, field, box, [&](Count n, double value, double bed) {
    values[n] = value;
    if (field.is_over_ground) grounds[n] = bed;
  });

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

}  // namespace nijimi::flood
