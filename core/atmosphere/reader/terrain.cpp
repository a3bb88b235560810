#include <fmt/format.h>

#include "atmosphere/reader/parts.hpp"
#include "base/sum.hpp"

namespace nijimi::atmosphere {
namespace {

Grid without_height(const Grid& grid) {
  Grid plan;
  plan.dimensions = grid.vertical();
  for (int axis = 0; axis < plan.dimensions; ++axis) {
    plan.cells[axis] = grid.cells[axis];
    plan.size[axis] = grid.size[axis];
    plan.origin[axis] = grid.origin[axis];
  }
  return plan;
}

void require_gentle(const Entry& entry, const AtmosphereCase& problem, const Grid& plan) {
  const Grid& grid = problem.grid;
  visit_cells(plan.box(), [&](const Cell& cell) {
    const double height = grid.elevation(cell[0], cell[1]);
    if (std::abs(height) > 0.75 * grid.lid()) {
      entry.refuse(fmt::format(
          "the terrain is at {} m at {}, which is too much beside the lid's {} m; raise that",
          brief(height), plan.describe(plan.centre(cell)), brief(grid.lid())));
    }
    for (int axis = 0; axis < plan.dimensions; ++axis) {
      const Cell behind = shifted(cell, axis, -1);
      const double slope =
          std::abs(height - problem.elevation(behind[0], behind[1])) / plan.spacing(axis);
      if (slope <= AtmosphereCase::steepest_slope) continue;
      entry.refuse(fmt::format(
          "the terrain is too steep: its slope is {:.3g} at {}, and at most {} will do; {}", slope,
          plan.describe(plan.face_centre(cell, 2 * axis)), AtmosphereCase::steepest_slope,
          cell[axis] == 0 ? "sides that are not named are periodic, so make these \"open\""
                          : "smooth it, or use wider cells"));
    }
  });
}

// A join that is far steeper than the ground beside it is seldom meant.
void note_cliffs(const Grid& plan, AtmosphereCase& problem) {
  const auto [lowest, highest] = std::ranges::minmax(*problem.grid.elevations);
  for (int axis = 0; axis < plan.dimensions; ++axis) {
    std::array<Moments, 3> rises{};
    double tallest = 0;
    visit_cells(layer_at(plan.box(), 2 * axis), [&](const Cell& first) {
      const auto ground = [&](int n) {
        return problem.elevation(first[0] + n * (1 - axis), first[1] + n * axis);
      };
      for (int n = 0; n < 3; ++n) rises[n].add(ground(n - 1) - ground(n - 2));
      tallest = std::max(tallest, std::abs(ground(0) - ground(-1)));
    });
    if (rises[1].norm() <= rises[0].norm() + rises[2].norm() || tallest < 0.05 * (highest - lowest))
      continue;
    problem.notes.push_back(
        fmt::format("the sides along {} are periodic, so the terrain has a cliff of up to {:.3g} m "
                    "where they join; \"open\" sides have none",
                    plan.axis_name(axis), tallest));
  }
}

void require_on_map(const Entry& file, const io::Raster& map, const io::Georeference& place,
                    const Grid& plan) {
  for (int axis = 0; axis < plan.dimensions; ++axis) {
    const double from = place.origin[axis];
    const double to = from + place.spacing[axis] * map.cells[axis];
    const double first = plan.coordinate(axis, 0.5);
    const double last = plan.coordinate(axis, plan.cells[axis] - 0.5);
    if (from == to || (first >= from && last <= to)) continue;
    file.refuse(fmt::format("the grid reaches beyond {}, where {} runs from {:.10g} to {:.10g}",
                            file.text(), plan.axis_name(axis), from, to));
  }
}

}  // namespace

bool read_terrain(const Entry& root, const io::Path& folder, AtmosphereCase& problem) {
  root["terrain"].allow_only({"elevation"});
  const Entry entry = root["terrain"]["elevation"];
  Case plan;
  plan.grid = without_height(problem.grid);
  ValueReader values = ValueReader(root, plan, folder).with_any_map().of("elevation").heights();
  const auto map = entry.is_table() ? values.raster(entry["file"]) : nullptr;
  if (map && map->cells[1] > 1 && plan.grid.dimensions == 1)
    entry["file"].refuse(
        "is a map, which needs a 3-D grid; a section takes one height for each column");
  const auto place = map ? map->place : std::nullopt;
  if (place) {
    if (!place->fault.empty()) entry["file"].refuse(entry["file"].text() + " " + place->fault);
    problem.coordinate_system = plan.coordinate_system = place->coordinate_system;
    for (int axis = 0; axis < plan.grid.dimensions && !root["grid"]["origin"]; ++axis)
      problem.grid.origin[axis] = plan.grid.origin[axis] = place->origin[axis];
    require_on_map(entry["file"], *map, *place, plan.grid);
  }
  const Value elevation = entry.is_table() ? values.fixed_value(entry)
                                           : read_formula(entry, horizontal_names(problem.grid));
  if (elevation.is_zero()) return false;

  std::vector<double> heights;
  heights.reserve(plan.grid.box().count());
  visit_cells(plan.grid.box(),
              [&](const Cell& cell) { heights.push_back(elevation.in_cell(plan.grid, cell, 0)); });
  problem.grid.elevations = std::make_shared<const std::vector<double>>(std::move(heights));
  problem.input_files = plan.input_files;
  problem.sidecar_files = plan.sidecar_files;
  require_gentle(entry, problem, plan.grid);
  note_cliffs(plan.grid, problem);
  return place.has_value();
}

}  // namespace nijimi::atmosphere
