#include "flood/reader.hpp"

#include <fmt/format.h>

#include "case/common_reader.hpp"
#include "case/toml_text.hpp"
#include "flood/kind.hpp"
#include "io/result_file.hpp"

namespace nijimi::flood {
namespace {

Value read_rate(const Entry& entry, ValueReader& values) {
  const Entry rate = entry["mm_per_hour"];
  return values.in("mm/h").not_negative(entry ? rate.required() : rate, ValueReader::Between::held);
}

void read_flood_initial(const Entry& entry, ValueReader& values, FloodCase& problem) {
  entry.allow_only({"level", "depth", "velocity"});
  entry.allow_one_of({"level", "depth"});
  problem.initial_is_level = static_cast<bool>(entry["level"]);
  problem.initial = problem.initial_is_level
                        ? values.of("level").heights().value(entry["level"])
                        : values.of("depth").in("m").not_negative(entry["depth"]);
  if (!entry["velocity"]) return;
  const auto parts = entry["velocity"].list();
  if (std::ssize(parts) != problem.grid.dimensions)
    entry["velocity"].refuse("takes one value for each axis");
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    problem.initial_velocity[axis] =
        values.of(axis == 0 ? "velocity_x" : "velocity_y").in("m/s").value(parts[axis]);
}

// Of a result that gives the initial water.
void read_earlier_run(const Entry& initial, ValueReader& values, FloodCase& problem) {
  if (!initial.is_table() || !initial["file"] || !io::is_result_name(initial["file"].text()))
    return;
  const io::Path path = values.path(initial["file"]);
  const std::vector<std::string> fields = io::field_names(path);
  const auto has = [&](const char* name) { return std::ranges::count(fields, name) > 0; };
  if (!has("level") || !has("elevation")) return;
  const io::Hdf5File file(path, io::Hdf5File::Mode::read);
  const std::vector<double> times = io::frame_times(path);
  EarlierRun& earlier = problem.earlier_run.emplace();
  earlier.origin = initial.origin();
  earlier.end_time = times.back();
  earlier.had_rivers = parse_toml(file.text("/", "case"), path.string()).contains("reach");
  earlier.level = values.of("level").heights().value(initial);
  earlier.elevation = values.of("elevation").heights().value(initial);
  if (has("infiltration")) earlier.soaked = values.of("infiltration").in("m").not_negative(initial);
  if (std::ssize(times) < file.shape("time").at(0)) return;
  for (const std::string name :
       {"river_layout", "river_level", "river_velocity", "river_discharge", "breach_starts"}) {
    if (file.has_attribute("time", "end_" + name))
      earlier.end_state[name] = file.numbers("time", "end_" + name);
  }
}

void read_soil(const Entry& entry, ValueReader& values, FloodCase& problem) {
  entry.allow_only({"mm_per_hour", "suction", "deficit"});
  problem.infiltration = read_rate(entry, values);
  if (!entry["suction"] && !entry["deficit"]) return;
  const auto read = [&](const char* key, const char* unit, const Value::Ceiling& ceiling) {
    Value value = values.in(unit).not_negative(entry[key].required());
    if (value.varies_in_time) entry[key].refuse("cannot vary in time");
    if (value.constant > ceiling.most) entry[key].refuse(ceiling.complaint);
    value.ceiling = ceiling;
    return value;
  };
  const Value suction = read("suction", "m", {10, "is over 10; give it in metres"});
  const Value deficit =
      read("deficit", "", {1, "is over 1; give it as a part of the soil's volume"});
  if (suction.is_constant() && deficit.is_constant()) {
    problem.storage_suction = Value(suction.constant * deficit.constant);
    return;
  }
  problem.storage_suction = Value::of_cell([=, grid = problem.grid](const Cell& cell) {
    return suction.in_cell(grid, cell, 0) * deficit.in_cell(grid, cell, 0);
  });
}

Inflow read_inflow(const Entry& entry, FloodReader& reader, std::vector<std::string>& names) {
  entry.allow_only({"name", "at", "radius", "line", "discharge"});
  entry.allow_one_of({"at", "line"});
  entry.allow_one_of({"radius", "line"});
  Inflow inflow{entry["name"] ? ValueReader::name(entry["name"], names) : "the inflow",
                entry[entry["line"] ? "line" : "at"].origin(),
                reader.discharge(entry["discharge"])};
  if (entry["line"])
    inflow.lines = reader.lines(entry["line"]);
  else
    inflow.at = reader.values.point_in_grid(entry["at"], inflow.name);
  if (entry["radius"]) inflow.radius = entry["radius"].not_negative();
  return inflow;
}

// The terrain's file gives what it knows of the grid.
void read_flood_grid(const Entry& root, ValueReader& values, FloodCase& problem) {
  const Entry elevation = root["terrain"]["elevation"];
  if (!elevation.is_table() || !elevation["file"])
    return read_grid(root["grid"], false, values, problem.grid);
  const Entry file = elevation["file"];
  const auto terrain = values.of("elevation").raster(file);
  if (terrain->dimensions > 2) file.refuse("a terrain has one or two dimensions");
  problem.grid.dimensions = terrain->dimensions;
  problem.grid.cells = terrain->cells;
  const io::Georeference place = terrain->place.value_or(io::Georeference{});
  if (!place.fault.empty()) file.refuse(file.text() + " " + place.fault);
  problem.coordinate_system = place.coordinate_system;
  // A result may come with [grid], which it must then line up with.
  const bool has_size = place.spacing[0] > 0 && place.spacing[place.dimensions - 1] > 0 &&
                        !(io::is_result_name(file.text()) && root["grid"]);
  for (int axis = 0; has_size && axis < place.dimensions; ++axis) {
    problem.grid.origin[axis] = place.origin[axis];
    problem.grid.size[axis] = place.spacing[axis] * terrain->cells[axis];
  }
  read_grid(root["grid"], true, values, problem.grid, has_size);
}

void read_flood(const Entry& root, ValueReader& values, FloodCase& problem) {
  if (problem.grid.dimensions > 2)
    root["grid"]["cells"].refuse("a flood has one or two dimensions");
  if (!problem.time) root["time"].refuse("is missing; a flood needs [time] with an end");
  if (root["time"]["scheme"]) root["time"]["scheme"].choice({"auto", "explicit"});

  const Entry terrain = root["terrain"];
  terrain.allow_only({"elevation", "manning"});
  const Entry elevation = terrain["elevation"].required();
  const Entry manning = terrain["manning"].required();
  problem.elevation = values.of("elevation").heights().fixed_value(elevation);
  problem.manning = values.not_negative(manning);
  if (problem.manning.varies_in_time) manning.refuse("cannot vary in time");
  problem.manning.ceiling = roughest;
  if (problem.manning.constant > roughest.most) manning.refuse(roughest.complaint);

  FloodReader reader{values, problem, {}};
  read_areas(root, reader);

  root["rain"].allow_only({"mm_per_hour"});
  problem.rain_frames = read_rain_frames(root["rain"]["mm_per_hour"], reader);
  if (!problem.rain_frames) problem.rain = read_rate(root["rain"], values);
  read_flood_initial(root["initial"], values, problem);
  read_earlier_run(root["initial"][problem.initial_is_level ? "level" : "depth"], values, problem);
  read_soil(root["infiltration"], values, problem);
  if (const Entry depth = root["output"]["arrival_depth"]) problem.arrival_depth = depth.positive();
  if (const Entry order = root["order"]) {
    if (order.number() != 1 && order.number() != 2) order.refuse("must be 1 or 2");
    problem.order = static_cast<int>(order.number());
  }

  std::vector<std::string> inflow_names;
  for (const Entry& entry : items(root["inflow"]))
    problem.inflows.push_back(read_inflow(entry, reader, inflow_names));
  for (const Probe& probe : problem.probes) reader.names.push_back(probe.name);
  read_rivers(root, reader);
  read_structures(root, reader);
}

std::unique_ptr<ModelCase> read_case(const Entry& root, const io::Path& folder) {
  root.allow_only({"model", "terrain", "area", "grid", "initial", "rain", "infiltration", "inflow",
                   "boundary", "edge", "levee", "culvert", "transect", "node", "reach", "order",
                   "time", "output", "probe"});
  root["grid"].allow_only({"cells", "size", "origin"});
  root["output"].allow_only(
      {"file", "every", "times", "image", "probes", "checkpoint_minutes", "maps", "arrival_depth"});
  FloodCase problem;
  ValueReader values = ValueReader(root, problem, folder).with_any_map();
  read_flood_grid(root, values, problem);
  if (root["time"]) problem.time = read_time(root["time"]);
  if (root["probe"]) read_probes(root["probe"], values, problem, "reach");
  read_flood(root, values, problem);
  read_output(root["output"], values, problem);
  return std::make_unique<FloodCase>(std::move(problem));
}

}  // namespace

double read_manning(const Entry& entry) {
  if (entry.not_negative() > roughest.most) entry.refuse(roughest.complaint);
  return entry.number();
}

Value FloodReader::discharge(const Entry& entry) const {
  Value result = values.in("m3/s").not_negative(entry.required());
  if (result.varies_in_space) entry.refuse("is a total, so it may vary only in time");
  return result;
}

ModelKind kind() {
  return {"flood",
          read_case,
          {"PROBE", "LEVEL", "DISCHARGE", "VOLUME", "SPEED", "PEAK", "PEAK_TIME"},
          "terrain"};
}

}  // namespace nijimi::flood
