#include <fmt/format.h>

#include "case/common_reader.hpp"
#include "diffusion/reader/parts.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double default_tolerance = 0.01;

Entry faces_along(const Entry& grid, int axis) { return grid[std::string(axis_names[axis])]; }

void read_faces(const Entry& entry, bool has_cells, Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const Entry list = faces_along(entry, axis);
    if (!list) continue;
    if (!has_cells && axis > 0 && !faces_along(entry, axis - 1))
      list.refuse(fmt::format("needs {} too, or else cells and size", axis_names[axis - 1]));
    read_graded_axis(entry, axis, has_cells, grid);
  }
}

void read_coordinates(const Entry& entry, Grid& grid) {
  const std::string name = entry.choice({"cartesian", "cylindrical", "spherical"});
  if (name == "cartesian") return;
  grid.coordinates = name == "cylindrical" ? Coordinates::cylindrical : Coordinates::spherical;
  if (name == "spherical" && grid.dimensions > 1)
    entry.refuse("a spherical grid has only x, the radius");
  if (grid.dimensions > 2)
    entry.refuse("a cylindrical grid has only x, the radius, and y, the axis");
  if (grid.origin[0] < 0) entry.refuse("x is the radius, so it cannot start below 0");
}

}  // namespace

void read_geometry(const Entry& entry, const ValueReader& values, DiffusionCase& problem) {
  Grid& grid = problem.grid;
  const bool has_cells = entry["cells"] || problem.label_at;
  const bool has_faces = entry["x"] || entry["y"] || entry["z"];
  if (has_cells) {
    read_grid(entry, problem.label_at != nullptr, values, grid);
  } else if (has_faces) {
    for (const char* key : {"size", "origin"}) {
      if (entry[key])
        entry[key].refuse("the faces give it; or give cells too, for axes that have none listed");
    }
  } else {
    const std::size_t count = entry["size"].is_list() ? entry["size"].list().size() : 1;
    if (count < 1 || count > 3) entry["size"].refuse("takes one, two or three numbers");
    grid.dimensions = static_cast<int>(count);
    read_grid(entry, true, values, grid);
    problem.laying.emplace();
    problem.tolerance = default_tolerance;
  }
  read_faces(entry, has_cells, grid);
  if (entry["geometry"]) read_coordinates(entry["geometry"], grid);
  if (const Entry tolerance = entry["tolerance"]) {
    problem.tolerance = tolerance.positive();
    if (problem.tolerance < 1e-7 || problem.tolerance >= 1)
      tolerance.refuse("must be from 1e-7 to under 1; 0.01 is one per cent");
  }
}

}  // namespace nijimi::diffusion
