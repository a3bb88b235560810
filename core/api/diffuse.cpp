#include "api/calls.hpp"
#include "diffusion/builtin.hpp"
#include "diffusion/explicit/schedule_choice.hpp"
#include "diffusion/explicit/stepper.hpp"
#include "nijimi/nijimi.hpp"

namespace nijimi {
namespace {

void copy_values(const Field<double>& field, double* values, bool into_field) {
  const Box box = field.layout.block;
  for_each_cell(
      "nijimi::api::copy", box, KOKKOS_LAMBDA(int i, int j, int k) {
        double& own = values[box.position({i, j, k})];
        if (into_field) field(i, j, k) = own;
        if (!into_field) own = field(i, j, k);
      });
}

}  // namespace

void detail::diffuse(double* values, int dimensions, const std::array<std::int64_t, 3>& cells,
                     double alpha, std::int64_t steps, Edges edges) {
  if (!(alpha > 0 && alpha * 2 * dimensions <= 1))
    throw InputError("alpha must be above 0 and at most " + brief(0.5 / dimensions));
  require_all_threads();
  if (steps < 0) throw InputError("steps must be 0 or more");
  diffusion::DiffusionCase problem;
  problem.grid.dimensions = dimensions;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (cells[axis] < 1 || cells[axis] > Grid::most_cells_per_axis)
      throw InputError("the View is empty, or too long along an axis");
    problem.grid.size[axis] = problem.grid.cells[axis] = static_cast<int>(cells[axis]);
  }
  problem.materials.emplace_back().conductivity.fill(alpha);
  for (int side = 0; side < 2 * dimensions && edges == Edges::zero; ++side)
    problem.sides[side] = diffusion::ring_of_zeros(alpha);
  problem.time = Time{};

  diffusion::Physics physics(problem, Context{}, diffusion::local_grid_for(problem, {}, {}));
  Field<double> u("nijimi::diffusion::u", physics.layout);
  Kokkos::fence();
  copy_values(u, values, true);
  diffusion::Stepper<double>(physics, {}).step(u, {{0, 1}, 1}, 0, steps);
  copy_values(u, values, false);
  Kokkos::fence();
}

}  // namespace nijimi
