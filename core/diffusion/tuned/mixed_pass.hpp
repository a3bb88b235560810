#pragma once

#include "diffusion/explicit/cell_step.hpp"
#include "diffusion/explicit/inflow_tally.hpp"

namespace nijimi::diffusion {

// A pass of several steps through many materials, for kernels. See Schedule::sweep.
template <class Step>
struct MixedPass {
  using Real = typename Step::Real;

  Step cell_step;  // its sources by material are listed for one step after another
  SurfaceFaces surface;
  Field<const std::uint8_t> open_sides;   // a bit for each boundary face of a cell
  Array<const FaceCondition> conditions;  // by step, and then by patch
  InflowTally tally;
  int material_count = 0;
  bool has_sources = false;
  bool sources_vary = false;
  double dt = 0;
  Box domain;
  Box cells;
  int steps = 1;

  KOKKOS_FORCEINLINE_FUNCTION int material(Count cell) const {
    return cell_step.medium.material[cell];
  }
  KOKKOS_FORCEINLINE_FUNCTION Real rate(Count cell) const {
    return cell_step.rates(material(cell));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real source(int step, Count cell) const {
    return static_cast<Real>(
        cell_step.sources.at(cell, step * (material_count + 1) + material(cell)));
  }

  // Completes a step of a cell with boundary faces, which began at u. Calls count(patch, heat) for
  // each.
  template <class CountHeat>
  KOKKOS_INLINE_FUNCTION void add_surface(int step, Count cell, Real u, Real& next,
                                          const CountHeat& count) const {
    Flows heat;
    for (int side = 0; side < 2 * Step::dimensions; ++side) {
      if ((open_sides[cell] >> side & 1) == 0) continue;
      const int beyond = material(cell + open_sides.layout.step(side));
      const int patch = patch_at(side, beyond, material_count);
      const FaceCondition& condition = conditions(step * (side_count + material_count) + patch);
      const double gain = dt * surface.plain_gain(condition, axis_of(side), cell, u);
      heat.add(gain);
      count(patch, gain);
    }
    next = with_heat(next, heat, surface.medium.properties(cell).capacity);
  }
};

}  // namespace nijimi::diffusion
