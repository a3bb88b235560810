// The figures are fitted to the peaks of runs.

#include "diffusion/memory_estimate.hpp"

#include "parallel/device.hpp"
#include "solve/pairing.hpp"

namespace nijimi::diffusion {
namespace {

int if_any_material(const DiffusionCase& problem,
                    const std::function<bool(const Material&)>& test) {
  return std::ranges::any_of(problem.materials, test) ? 1 : 0;
}

// The nodes of all coarse levels for each cell. Only the strong axes are halved at each.
double coarse_nodes_per_cell(const Grid& grid, const Material& material) {
  Point strength{};
  for (int axis = 0; axis < grid.dimensions; ++axis)
    strength[axis] = (material.conductivity_field ? 1 : material.conductivity[axis]) /
                     std::pow(grid.spacing(axis), 2);
  Box level = grid.box();
  solve::Widths widths = solve::widths_of(grid, {1, 1, 1});
  double nodes = 0;
  while (level.count() > 1) {
    for (int axis = 0; axis < 3; ++axis) strength[axis] *= level.hi[axis] > 1 ? 1 : 0;
    const solve::Pairing pairing =
        grid.is_graded() ? solve::pair_narrowest(widths) : solve::pair_strong_axes(strength);
    for (int axis = 0; axis < 3; ++axis)
      strength[axis] /= pairing.factor[axis] * pairing.factor[axis];
    level = pairing.coarse(level);
    widths = pairing.coarse(widths);
    nodes += static_cast<double>(level.count());
  }
  return nodes / static_cast<double>(grid.box().count());
}

double solve_bytes_per_cell(const DiffusionCase& problem) {
  double coarse = 0;
  double cells = 0;
  for (int n = 0; n < std::ssize(problem.materials); ++n) {
    if (problem.materials[n].boundary) continue;
    const auto reach = static_cast<double>(problem.bounds_of(n).count());
    coarse += reach * coarse_nodes_per_cell(problem.grid, problem.materials[n]);
    cells += reach;
  }
  const int dimensions = problem.grid.dimensions;
  const int has_tables = if_any_material(problem, [](const Material& m) {
    return !m.conductivity_table.empty() || !m.has_constant_capacity() || !m.reactions.empty();
  });
  return 36 + 8.5 * dimensions + (54 + 14 * dimensions) * coarse / std::max(cells, 1.0) +
         has_tables * (problem.materials.size() > 1 ? 55 : 24);
}

}  // namespace

double bytes_to_set_up(const DiffusionCase& problem, const Layout& layout) {
  const int per_cell =
      1 + (problem.has_reactions() ? 16 : 0) +
      8 * if_any_material(problem,
                          [](const Material& m) { return m.conductivity_field.has_value(); }) +
      8 * if_any_material(problem, [](const Material& m) { return m.source.varies_in_space; });
  double bytes = per_cell * static_cast<double>(layout.size);
  for (int side = 0; side < 2 * problem.grid.dimensions; ++side) {
    const BoundaryCondition& boundary = problem.sides[side];
    const bool varies = std::ranges::any_of(boundary.values(), &Value::varies_in_space);
    const Box faces = layer_at(problem.grid.box(), side).clipped(layout.block);
    if (!boundary.is_insulated()) bytes += (varies ? 110 : 40) * static_cast<double>(faces.count());
  }
  return bytes;
}

double working_bytes(const DiffusionCase& problem, const Layout& layout, Count surface_faces,
                     TimePlan::Kind kind) {
  const double per_cell =
      kind == TimePlan::Kind::explicit_steps
          ? 0
          : solve_bytes_per_cell(problem) + (kind == TimePlan::Kind::implicit_steps ? 4 : 0);
  return per_cell * static_cast<double>(layout.size) +
         (runs_on_gpu() ? 48 : 76) * static_cast<double>(surface_faces);
}

}  // namespace nijimi::diffusion
