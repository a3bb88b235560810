#include <fmt/format.h>
#include <fmt/ranges.h>

#include "atmosphere/base_profile.hpp"
#include "atmosphere/kind.hpp"
#include "atmosphere/reader/parts.hpp"
#include "case/common_reader.hpp"

namespace nijimi::atmosphere {
namespace {

void read_air_grid(const Entry& entry, const ValueReader& values, Grid& grid) {
  entry.allow_only({"cells", "size", "origin", "z"});
  read_grid(entry, false, values, grid);
  if (grid.dimensions == 1)
    entry["cells"].refuse("takes [x, z] or [x, y, z]; the last axis is height");
  grid.has_height = true;
  const int up = grid.vertical();
  if (entry["z"]) read_graded_axis(entry, up, true, grid);
  if (grid.origin[up] != 0)
    entry[entry["z"] ? "z" : "origin"].refuse(
        "height must start at 0; terrain.elevation raises the ground");
  if (grid.cells[up] < 3 || grid.cells[up] > AtmosphereCase::most_levels)
    entry["cells"].refuse(fmt::format("takes from 3 to {} levels", AtmosphereCase::most_levels));
  if (grid.box().count() / grid.cells[up] > AtmosphereCase::most_columns)
    entry["cells"].refuse(
        fmt::format("an atmosphere has at most {} columns", AtmosphereCase::most_columns));
}

std::optional<double> overturning_height(const BaseProfile& profile) {
  double warmest = 0;
  for (std::size_t row = 0; row < profile.rows().size(); ++row) {
    const double theta = profile.rows()[row].mixture.theta;
    warmest = std::max(warmest, theta);
    if (theta < warmest - 5) return profile.height(row);
  }
  return std::nullopt;
}

// What can be told only from the air at every height.
void check_base_state(const Entry& root, AtmosphereCase& problem) {
  const BaseProfile& profile = *problem.profile;
  bool has_wind = false;
  bool is_supersaturated = false;
  for (std::size_t row = 0; row < profile.rows().size(); ++row) {
    const BaseAir& air = profile.rows()[row];
    for (int side = 0; side < 4; ++side) {
      const double wind = air.wind[axis_of(side)];
      has_wind = has_wind || wind != 0;
      if (problem.sides[side] != SideKind::wall || std::abs(wind) < 1e-9) continue;
      root["boundary"][std::string(side_names[side])].refuse(
          fmt::format("the wind would blow through this wall, at {} m/s at z = {} m; make it "
                      "\"open\", or leave it periodic",
                      brief(wind), brief(profile.height(row))));
    }
    const double most = saturation_ratio(air.mixture.theta * exner(air.pressure), air.pressure);
    if (air.mixture.vapour <= 1.02 * most + 1e-6 || std::exchange(is_supersaturated, true))
      continue;
    problem.notes.push_back(fmt::format(
        "the air has more vapour than it can hold at z = {:.0f} m, so cloud forms at once; "
        "air.relative_humidity limits it",
        profile.height(row)));
  }
  if (const auto height = overturning_height(profile)) {
    problem.notes.push_back(
        fmt::format("theta falls with height, by over 5 K up to z = {:.0f} m, so this air will "
                    "overturn; is a temperature given as theta?",
                    *height));
  }
  if (has_wind && problem.grid.elevations && problem.absorber.rate == 0)
    problem.notes.emplace_back(
        "the lid will reflect the terrain's waves; boundary.absorber takes them out");
}

std::unique_ptr<ModelCase> read_case(const Entry& root, const io::Path& folder) {
  root.allow_only(
      {"model", "grid", "terrain", "air", "initial", "boundary", "time", "output", "probe"});
  root["output"].allow_only({"file", "every", "times", "image", "probes", "checkpoint_minutes"});
  AtmosphereCase problem;
  ValueReader values(root, problem, folder);
  read_air_grid(root["grid"], values, problem.grid);
  if (!root["time"]) root["time"].refuse("is missing; an atmosphere needs [time] with an end");
  root["time"].allow_only({"start", "end", "step"});
  problem.time = read_time(root["time"]);

  read_sides(root["boundary"], problem);
  const bool is_on_map = read_terrain(root, folder, problem);
  if (root["air"]["sounding"]) read_sounding(root["air"], values, is_on_map, problem);
  read_air(root["air"], problem);
  read_disturbance(root["initial"], values, problem);
  read_layers(root["boundary"], problem);
  problem.profile = std::make_shared<const BaseProfile>(problem);
  check_base_state(root, problem);
  if (root["probe"]) read_probes(root["probe"], values, problem);
  read_output(root["output"], values, problem);
  return std::make_unique<AtmosphereCase>(std::move(problem));
}

}  // namespace

Value read_formula(const Entry& entry, std::string_view variables) {
  Value value;
  if (entry.is_text()) {
    const auto expression = entry.blame([&] { return formula::parse(entry.text(), 3); });
    for (int n = 0; n < formula::variable_count; ++n) {
      const char name = "xyzt"[n];
      if (formula::has(expression.variables(), n) && variables.find(name) == std::string_view::npos)
        entry.refuse(
            fmt::format("cannot have {}; it may have {}", name, fmt::join(variables, ", ")));
    }
    value = entry.blame([&] { return formula_value(expression); });
  } else if (entry) {
    value = Value(entry.number());
  }
  value.origin = entry.origin();
  return value;
}

ModelKind kind() {
  return {"atmosphere", read_case, {"MIN", "MAX", "PROBE", "VOLUME", "DRAG"}, "air"};
}

}  // namespace nijimi::atmosphere
