#include "diffusion/single_precision.hpp"

#include "base/scramble.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {
namespace {

struct LastStep {
  double largest_value = 0;
  double largest_change = 0;

  constexpr void join(const LastStep& other) {
    largest_value = greater(largest_value, other.largest_value);
    largest_change = greater(largest_change, other.largest_change);
  }
};

// About the longest that conduction takes to even out a difference.
double time_to_even_out(const DiffusionCase& problem) {
  double longest = 0;
  double capacity = 0;
  for (const Material& material : problem.materials) {
    if (material.exterior) continue;
    if (!material.has_constant_conductivity()) return formula::infinity;
    capacity = std::max(capacity, material.capacity);
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      longest =
          std::max(longest, std::pow(problem.grid.size[axis], 2) / material.conductivity[axis]);
  }
  return capacity * longest / 2;
}

}  // namespace

double reference_for_single(const DiffusionCase& problem) {
  if (problem.initial.support) return 0;
  const Box cells = problem.grid.box();
  Extremes start;
  for (std::uint64_t n = 0; n < 64; ++n) {
    const Cell cell = cells.cell_at(static_cast<Count>(scramble(n) % cells.count()));
    start.add(problem.initial.unchecked(cell, problem.grid.centre(cell), 0));
  }
  const auto middle = static_cast<float>((start.min + start.max) / 2);
  return std::isfinite(middle) && std::abs(middle) > 2 * (start.max - start.min) ? middle : 0;
}

// While some cell still moves by several of its last bits in a step, the errors of rounding cancel.
// Once none does, each step may lose half a bit, until conduction makes up for that.
double error_from_stalling(const Physics& physics, const Field<float>& before,
                           const Field<float>& after, const Clock& clock) {
  const Medium medium = physics.medium;
  const LastStep last = ranks::join(reduce_cells<LastStep>(
      "nijimi::diffusion::last_step", after.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, LastStep& total) {
        const Count cell = after.layout.offset(i, j, k);
        if (medium.substance(cell).capacity > 0)
          total.join({std::abs(after[cell]), std::abs(after[cell] - before[cell])});
      }));
  const double last_bit = 0x1p-24 * last.largest_value;
  if (last.largest_change > 8 * last_bit) return 0;
  return last_bit / 2 * static_cast<double>(clock.steps) *
         std::min(1.0, time_to_even_out(physics.problem) / clock.time);
}

}  // namespace nijimi::diffusion
