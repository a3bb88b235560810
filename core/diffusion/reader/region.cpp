#include <fmt/format.h>

#include "diffusion/reader/parts.hpp"
#include "io/stl.hpp"

namespace nijimi::diffusion {
namespace {

using shape::Recipe;

Region region_of(Recipe recipe, const Grid& grid) {
  Region region;
  region.shape = shape::make_shape(recipe, grid);
  region.recipe = std::make_shared<const Recipe>(std::move(recipe));
  return region;
}

Recipe read_box(const Entry& entry, const ValueReader& values, int dimensions) {
  entry.allow_only({"min", "max"});
  const Bounds box{values.point(entry["min"]), values.point(entry["max"])};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.width(axis) <= 0)
      entry.refuse(fmt::format("max must be above min along {}", axis_names[axis]));
  }
  return {Recipe::Kind::box, {box.lo, box.hi}};
}

Recipe read_cylinder(const Entry& entry, const ValueReader& values, int dimensions) {
  entry.allow_only({"from", "to", "radius"});
  if (dimensions == 1)
    entry.refuse(R"(needs a 2-D or 3-D grid; or give grid.geometry = "cylindrical")");
  const Point from = values.point(entry["from"]);
  const Point to = values.point(entry["to"]);
  if (from == to) entry.refuse("from and to are the same point; a disc in a plane is a ball");
  return {Recipe::Kind::cylinder, {from, to}, entry["radius"].positive()};
}

Region read_part(const Entry& entry, ValueReader& values, const Grid& grid) {
  entry.allow_only({"file", "scale"});
  if (grid.dimensions != 3) entry.refuse("needs a 3-D grid");
  const double scale = entry["scale"] ? entry["scale"].positive() : 1;
  const io::Path file = values.input(entry["file"]);
  Region part = entry["file"].blame([&] {
    Recipe mesh{Recipe::Kind::mesh};
    for (const shape::Triangle& triangle : io::read_stl(file)) {
      for (const Point& corner : triangle) mesh.points.push_back(scale * corner);
    }
    return region_of(std::move(mesh), grid);
  });
  const auto [lo, hi] = part.shape->bounds;
  if (!entry["scale"] && norm(hi - lo) > 10 * norm(grid.size)) {
    entry["scale"].refuse(
        fmt::format("is missing, and the part is {:.3g} across; give 0.001 for a "
                    "file in millimetres, or 1 for metres",
                    norm(hi - lo)));
  }
  if (!part.shape->bounds.overlaps(Bounds::of(grid, grid.box()))) {
    entry.refuse(fmt::format("the part lies outside the grid, from {} to {}", grid.describe(lo),
                             grid.describe(hi)));
  }
  return part;
}

Region read_where(const Entry& entry, ValueReader& values, const Grid& grid) {
  const Value where = values.fixed_value(entry);
  if (where.by_cell)
    return {.test = [where, grid](const Cell& cell) { return where.in_cell(grid, cell, 0) != 0; }};
  Region region = region_of({.kind = Recipe::Kind::formula,
                             .formula = entry.is_text() ? entry.text() : exact(where.constant)},
                            grid);
  region.where = where;
  return region;
}

}  // namespace

Region read_region(const Entry& entry, ValueReader& values, const DiffusionCase& problem) {
  entry.allow_one_of({"box", "ball", "cylinder", "stl", "where", "label"});
  const bool has_shape =
      entry["box"] || entry["ball"] || entry["cylinder"] || entry["stl"] || entry["where"];
  if (problem.materials.empty() && has_shape)
    entry.refuse(
        "the first material fills the grid, so it takes no box, ball, cylinder, stl or where");
  if (!problem.materials.empty() && !has_shape && !entry["label"])
    entry.refuse("a material after the first needs a box, ball, cylinder, stl, where or label");

  const Grid& grid = problem.grid;
  if (const Entry box = entry["box"])
    return region_of(read_box(box, values, grid.dimensions), grid);
  if (const Entry ball = entry["ball"]) {
    ball.allow_only({"centre", "radius"});
    return region_of(
        {Recipe::Kind::ball, {values.point(ball["centre"])}, ball["radius"].positive()}, grid);
  }
  if (const Entry cylinder = entry["cylinder"])
    return region_of(read_cylinder(cylinder, values, grid.dimensions), grid);
  if (const Entry stl = entry["stl"]) return read_part(stl, values, grid);
  if (const Entry where = entry["where"]) return read_where(where, values, grid);
  if (!entry["label"]) return {};
  if (!problem.label_at) entry["label"].refuse("needs an image: give labels in [grid]");
  return {.label = entry["label"].whole_number()};
}

}  // namespace nijimi::diffusion
