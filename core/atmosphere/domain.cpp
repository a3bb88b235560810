#include "atmosphere/domain.hpp"

namespace nijimi::atmosphere {
namespace {

Grid with_levels_second(const AtmosphereCase& problem) {
  Grid grid;
  grid.dimensions = problem.grid.dimensions;
  grid.cells = {problem.columns_along(0), problem.levels(), problem.columns_along(1)};
  grid.periodic = {problem.grid.periodic[0], false, problem.grid.periodic[1]};
  return grid;
}

}  // namespace

Domain::Domain(const AtmosphereCase& whole, const Communicator& ranks)
    : problem(whole),
      shown(ranks, whole.grid, {true, whole.grid.dimensions == 3, false}, halo_shape),
      local(ranks, with_levels_second(whole), {true, false, true}, halo_shape),
      block(local.layout.block) {
  for (int n = 0; n < 2 * problem.grid.vertical(); ++n) {
    const Side side = problem.side(n);
    if (!local.partition.neighbour(shifted({}, box_axis(side.axis), side.outward)))
      sides.push_back(side);
  }
}

Box Domain::reaching(Box part, int below, int above) const {
  for (int horizontal = 0; horizontal < problem.grid.vertical(); ++horizontal) {
    const int axis = box_axis(horizontal);
    if (part.lo[axis] == block.lo[axis]) part.lo[axis] -= below;
    if (part.hi[axis] == block.hi[axis]) part.hi[axis] += above;
  }
  return part;
}

// In x–z, Grid::describe takes the second for the height.
Point Domain::place(double i, double j, double height) const {
  const Grid& grid = problem.grid;
  return {grid.coordinate(0, i), grid.dimensions == 3 ? grid.coordinate(1, j) : height, height};
}

std::string Domain::describe(const Cell& cell) const {
  const auto [i, level, j] = cell;
  return problem.grid.describe(place(i + 0.5, j + 0.5, height(i, level + 0.5, j)));
}

}  // namespace nijimi::atmosphere
