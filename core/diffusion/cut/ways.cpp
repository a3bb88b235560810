#include "diffusion/cut/ways.hpp"

#include "diffusion/cut/apertures.hpp"

namespace nijimi::diffusion {
namespace {

// Among flat surfaces, heat goes straight to the host along one of these axes, and not round the
// corners that a line to the anchor would cut.
Point start_in_host(const CellContents& cell, const Point& end, std::initializer_list<int> axes) {
  Point start = cell.anchor;
  for (const int axis : axes) {
    const Point level = with_coordinate(end, axis, cell.anchor[axis]);
    if (cell.is_aligned && cell.layers.material_at(level) == cell.host &&
        norm(level - end) < norm(start - end))
      start = level;
  }
  return start;
}

// From a cell's node to a point in another of its pieces, across the layers between them.
struct Descent {
  double host_length = 0;
  double resistance = 0;  // of the whole way
  Point normal{};         // of the last surface; 0 if there is none
  std::vector<Mark> marks;

  Descent(const DiffusionCase& problem, const CellContents& cell, const Point& end,
          std::initializer_list<int> axes) {
    Legs legs = cell.layers.trace(start_in_host(cell, end, axes), end);
    remove_shortcuts(legs);
    // An end on a skin may lie just beyond it.
    if (legs.size() > 1 && !problem.is_solid(legs.back().material)) legs.pop_back();
    for (std::size_t n = 0; n < legs.size() && legs.size() > 1; ++n) {
      const Thickness thickness = thickness_of(legs, n, cell.node, end);
      if (n == 0) host_length = thickness.length;
      if (n > 0) {
        marks.push_back({legs[n - 1].material, legs[n].from, resistance});
        resistance += problem.contact_resistance(legs[n - 1].material, legs[n].material);
        marks.push_back({legs[n].material, legs[n].from, resistance});
      }
      resistance += resistance_of(thickness.length,
                                  problem.is_solid(legs[n].material)
                                      ? cell.conductivity(legs[n].material, thickness.normal)
                                      : 0);
      normal = thickness.normal;
    }
  }
};

Outlet outlet_to(const DiffusionCase& problem, const CellContents& cell, const Skin& skin) {
  const int axis = axis_of(skin.side);
  double solid = 0;
  for (const Piece& piece : cell.pieces)
    solid += problem.is_solid(piece.material) ? piece.volume : 0;
  // The centroid of a hollow shape may lie on its surface, or beyond.
  const double width = cell.bounds.width(axis);
  const double least = std::max(std::min(solid / skin.area, width) / 8, 1e-7 * width);
  const double host = cell.conductivity(cell.host, unit_along(axis));

  const double depth = cell.is_node_central ? skin.depth : std::max(skin.depth, least);
  Outlet outlet{skin, std::max(depth, least), 0,
                resistance_of(depth, cell.conductivity(skin.material, skin.normal))};
  double host_length = depth;
  if (skin.material != cell.host) {
    Descent descent(problem, cell, cell.inner.nearest_to(skin.sample), {axis});
    const bool is_across = dot(descent.normal, skin.normal) > 0.7;
    host_length = is_across ? descent.host_length : 0;
    if (is_across) outlet.marks = std::move(descent.marks);
    outlet.total =
        is_across ? std::max(descent.resistance, host > 0 ? std::min(depth, least) / host : 0)
                  : resistance_of(outlet.length, cell.conductivity(skin.material, skin.normal));
  }
  outlet.total += problem.contact_resistance(skin.material, skin.patch - side_count);
  if (host == 0 || std::isinf(outlet.total)) {
    outlet.length = INFINITY;
    outlet.total = INFINITY;
    outlet.marks.clear();
    return outlet;
  }
  for (Mark& mark : outlet.marks) mark.part = outlet.total - mark.part;

  // More of the host stands for the other resistances, unless its table would then distort them.
  // A node beyond the skin has a resistance below 0.
  const bool has_table = !problem.materials[cell.host].conductivity_table.empty() &&
                         problem.boundary_of(skin.patch)->emissivity == 0;
  outlet.length =
      std::max(has_table ? std::min(host_length, outlet.total * host) : outlet.total * host,
               std::min(least, 1e-4 * width));
  outlet.resistance = outlet.total - outlet.length / host;
  if (std::abs(outlet.resistance) < 1e-12 * outlet.total) outlet.resistance = 0;
  if (problem.boundary_of(skin.patch)->is_dirichlet)
    outlet.resistance = std::max(outlet.resistance, 0.0);
  return outlet;
}

// A piece that a gap parts from its cell's host belongs to a neighbour that it reaches.
Lean lean_across_gap(const Mosaic& mosaic, const Cell& place, const CellContents& cell,
                     const Piece& piece) {
  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    const bool is_towards = (piece.anchor[axis] - cell.anchor[axis]) * direction_of(side) > 0;
    const bool reaches = std::abs(plane_of(piece.bounds, side) - plane_of(cell.inner, side)) <
                         1e-6 * cell.bounds.width(axis);
    const auto other = is_towards && reaches ? mosaic.contents(across(place, side)) : nullptr;
    if (other && other->host == piece.material) return {1, side};
  }
  return {};
}

Lean lean_of(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& place,
             const CellWays& ways, const Piece& piece) {
  const CellContents& cell = *ways.contents;
  if (piece.material == cell.host || !problem.is_solid(piece.material)) return {};
  const Descent descent(problem, cell, piece.anchor, {0, 1, 2});
  if (!std::isfinite(descent.resistance)) return lean_across_gap(mosaic, place, cell, piece);
  const Point& n = descent.normal;
  for (int outlet = 0; outlet < std::ssize(ways.outlets); ++outlet) {
    const Outlet& way = ways.outlets[outlet];
    if (!way.marks.empty() && dot(way.skin.normal, n) > 0.7)
      return {std::max(way.total - descent.resistance, 0.0), way.skin.side, outlet};
  }
  const int side = side_towards(
      {n[0] * cell.bounds.width(0), n[1] * cell.bounds.width(1), n[2] * cell.bounds.width(2)});
  const Joint& joint = ways.joints[side];
  if (joint.conductance == 0 || descent.resistance <= 0) return {};
  const double whole = std::abs(n[axis_of(side)]) * joint.open_area /
                       (joint.conductance * problem.grid.cell_volume());
  return {std::min(descent.resistance / whole, 1.0), side};
}

}  // namespace

CellWays::CellWays(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& cell)
    : contents(mosaic.contents(cell)) {
  const CellContents& own = *contents;
  if (!own.is_solved()) return;
  const auto add_outlet = [&](const Skin& skin, bool is_whole_face) {
    if (problem.boundary_of(skin.patch)->is_insulated()) return;
    outlets.push_back(outlet_to(problem, own, skin));
    Outlet& outlet = outlets.back();
    outlet.is_whole_face = is_whole_face;
    const Stack stack(problem, mosaic, cell, skin.side, skin.sample);
    if (stack.is_heated() && stack.ends_at_outlet() && std::isfinite(outlet.total) &&
        stack.last().material == skin.material)
      outlet.rise = stack.rise_at(std::min(stack.last().far_depth, outlet.total));
  };
  for (const Skin& skin : own.skins) add_outlet(skin, false);

  for (int side = 0; side < 2 * problem.grid.dimensions; ++side) {
    const int axis = axis_of(side);
    const auto other = mosaic.contents(across(cell, side));
    if (other && other->is_solved()) {
      joints[side] = side % 2 == 0 ? joint_between(problem, *other, own, axis)
                                   : joint_between(problem, own, *other, axis);
    }
    const auto is_solid = [&](const Piece& piece) { return problem.is_solid(piece.material); };
    if (other && std::ranges::all_of(other->pieces, is_solid)) continue;
    const Apertures apertures = apertures_of(problem, own, other.get(), side);
    for (const auto& [materials, aperture] : apertures) {
      const auto [near, far] = materials;
      // A surface that crosses the face leaves a sliver between the two cells' margins.
      const bool is_sliver = other && aperture.area < 1e-5 * problem.grid.area(own.cell, side);
      if (!problem.is_solid(near) || problem.is_solid(far) || is_sliver) continue;
      const Point out = direction_of(side) * unit_along(axis);
      add_outlet(
          {near, patch_at(side, far, problem.material_count()), side, aperture.area,
           aperture.centroid(), aperture.centroid(), out, dot(aperture.centroid() - own.node, out)},
          apertures.size() == 1);
    }
  }
  for (const Piece& piece : own.pieces)
    leans.push_back(lean_of(problem, mosaic, cell, *this, piece));
}

}  // namespace nijimi::diffusion
