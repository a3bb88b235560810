#include <fmt/format.h>

#include "diffusion/reader/parts.hpp"
#include "io/stl.hpp"

namespace nijimi::diffusion {
namespace {

using ShapePointer = std::shared_ptr<const shape::Shape>;

ShapePointer read_box(const Entry& entry, const ValueReader& values, int dimensions) {
  entry.allow_only({"min", "max"});
  const Bounds box{values.point(entry["min"]), values.point(entry["max"])};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (box.width(axis) <= 0)
      entry.refuse(fmt::format("max must be above min along {}", axis_names[axis]));
  }
  return shape::make_box(box, dimensions);
}

ShapePointer read_cylinder(const Entry& entry, const ValueReader& values, int dimensions) {
  entry.allow_only({"from", "to", "radius"});
  if (dimensions == 1)
    entry.refuse(R"(needs a 2-D or 3-D grid; or give grid.geometry = "cylindrical")");
  const Point from = values.point(entry["from"]);
  const Point to = values.point(entry["to"]);
  if (from == to) entry.refuse("from and to are the same point; a disc in a plane is a ball");
  return shape::make_cylinder(from, to, entry["radius"].positive(), dimensions);
}

ShapePointer read_part(const Entry& entry, ValueReader& values, const Grid& grid) {
  entry.allow_only({"file", "scale"});
  if (grid.dimensions != 3) entry.refuse("needs a 3-D grid");
  const double scale = entry["scale"] ? entry["scale"].positive() : 1;
  const io::Path file = values.input(entry["file"]);
  ShapePointer part = entry["file"].blame([&] {
    std::vector<shape::Triangle> triangles = io::read_stl(file);
    for (shape::Triangle& triangle : triangles) {
      for (Point& corner : triangle) corner = scale * corner;
    }
    return shape::make_mesh(std::move(triangles));
  });
  const auto [lo, hi] = part->bounds;
  if (!entry["scale"] && norm(hi - lo) > 10 * norm(grid.size)) {
    entry["scale"].refuse(
        fmt::format("is missing, and the part is {:.3g} across; give 0.001 for a "
                    "file in millimetres, or 1 for metres",
                    norm(hi - lo)));
  }
  if (!part->bounds.overlaps(Bounds::of(grid, grid.box()))) {
    entry.refuse(fmt::format("the part lies outside the grid, from {} to {}", grid.describe(lo),
                             grid.describe(hi)));
  }
  return part;
}

void read_where(const Entry& entry, ValueReader& values, const Grid& grid, Region& region) {
  const Value where = values.fixed_value(entry);
  if (where.by_cell) {
    region.test = [where, grid](const Cell& cell) { return where.in_cell(grid, cell, 0) != 0; };
    return;
  }
  region.where = where;
  region.shape =
      shape::make_formula_shape(where.formula ? where.formula->expression() : where.constant,
                                Bounds::of(grid, grid.box()), grid.dimensions);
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
  Region region;
  if (const Entry box = entry["box"]) {
    region.shape = read_box(box, values, grid.dimensions);
  } else if (const Entry ball = entry["ball"]) {
    ball.allow_only({"centre", "radius"});
    region.shape =
        shape::make_ball(values.point(ball["centre"]), ball["radius"].positive(), grid.dimensions);
  } else if (const Entry cylinder = entry["cylinder"]) {
    region.shape = read_cylinder(cylinder, values, grid.dimensions);
  } else if (const Entry stl = entry["stl"]) {
    region.shape = read_part(stl, values, grid);
  } else if (const Entry where = entry["where"]) {
    read_where(where, values, grid, region);
  } else if (const Entry label = entry["label"]) {
    if (!problem.label_at) label.refuse("needs an image: give labels in [grid]");
    region.label = label.whole_number();
  }
  return region;
}

}  // namespace nijimi::diffusion
