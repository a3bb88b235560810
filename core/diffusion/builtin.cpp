#include "diffusion/builtin.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace nijimi::diffusion {
namespace {

constexpr Count most_builtin_steps = 1'000'000'000'000;

void check(const Builtin& problem) {
  const auto require_within = [](const char* name, Count value, Count least, Count most) {
    if (value < least || value > most) {
      throw InputError(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
    }
  };
  require_within("NX", problem.nx, 5, Grid::most_cells_per_axis);
  require_within("NY", problem.ny, 5, Grid::most_cells_per_axis);
  require_within("STEPS", problem.steps, 1, most_builtin_steps);
  require_within("NX times NY", problem.nx * problem.ny, 25, Grid::most_cells);
  if (!(problem.alpha > 0 && problem.alpha <= 0.25)) {
    throw InputError(
        fmt::format("--alpha must be above 0 and at most 0.25, not {}", problem.alpha));
  }
}

}  // namespace

// The zeros lie half a cell beyond the side. That half cell's resistance makes a Robin condition.
BoundaryCondition ring_of_zeros(double alpha) {
  BoundaryCondition ring;
  ring.convection = Value(2 * alpha);
  return ring;
}

Cell Builtin::source_cell() const {
  return {static_cast<int>((nx + 1) / 2 - 2), static_cast<int>((ny + 1) / 2 - 2), 0};
}

DiffusionCase Builtin::to_case() const {
  check(*this);
  DiffusionCase problem;
  problem.grid.dimensions = 2;
  problem.grid.cells = {static_cast<int>(nx - 2), static_cast<int>(ny - 2), 1};
  problem.grid.size = {static_cast<double>(nx - 2), static_cast<double>(ny - 2), 1};
  problem.materials.emplace_back().conductivity = {alpha, alpha, alpha};
  for (int side = 0; side < 4; ++side) problem.sides[side] = ring_of_zeros(alpha);
  problem.initial = Value(1);
  problem.initial.support = Box::around(source_cell());
  problem.time = Time{static_cast<double>(steps), 1, "--alpha", Scheme::explicit_steps};
  return problem;
}

}  // namespace nijimi::diffusion
