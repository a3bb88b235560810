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
  Field<const std::uint8_t>
      open_sides;  // a bit for each boundary face of a cell; a GPU has none in 3-D
  Array<const FaceCondition> conditions;  // by step, and then by patch
  InflowTally tally;
  int material_count = 0;
  bool has_sources = false;
  bool sources_vary = false;
  double dt = 0;
  Box domain;
  Box cells;
  int steps = 1;
  std::array<bool, side_count> is_open{};  // a wall that is not insulated
  Field<Real> u{};                         // of which only the ghost cells may be written
  bool is_followed = false;                // at once, by another pass
  bool has_first_rises = false;            // from the pass before

  KOKKOS_FORCEINLINE_FUNCTION int material(Count cell) const {
    return cell_step.medium.material[cell];
  }
  KOKKOS_FORCEINLINE_FUNCTION Real rate(Count cell) const {
    return cell_step.rates(material(cell));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real source(int step, Count cell) const {
    return source(step, cell, material(cell));
  }
  KOKKOS_FORCEINLINE_FUNCTION Real source(int step, Count cell, int its_material) const {
    return static_cast<Real>(
        cell_step.sources.at(cell, step * (material_count + 1) + its_material));
  }

  KOKKOS_FORCEINLINE_FUNCTION SurfaceFaces::PlainFace open_face(Count cell, int side) const {
    const int beyond =
        open_sides.exists() ? material(cell + open_sides.layout.step(side)) : material_count;
    return surface.plain_face(patch_at(side, beyond, material_count), axis_of(side), cell);
  }

  // Over a step that begins at `value`.
  KOKKOS_FORCEINLINE_FUNCTION double heat_through(const SurfaceFaces::PlainFace& face, int step,
                                                  Real value) const {
    return dt * face.gain(conditions(step * (side_count + material_count) + face.patch), value);
  }

  // What a step that begins at `value` gains from the boundary faces of a cell, which has a bit for
  // each. Calls count(patch, heat) for each.
  template <class CountHeat>
  KOKKOS_INLINE_FUNCTION Real surface_rise(int step, Count cell, unsigned faces, Real value,
                                           const CountHeat& count) const {
    Flows heat;
    for (int side = 0; faces != 0; ++side, faces >>= 1U) {
      if ((faces & 1U) == 0) continue;
      const auto face = open_face(cell, side);
      const double gain = heat_through(face, step, value);
      heat.add(gain);
      count(face.patch, gain);
    }
    return rise_from<Real>(heat, surface.medium.properties(cell).capacity);
  }

  template <class CountHeat>
  KOKKOS_INLINE_FUNCTION void add_surface(int step, Count cell, Real value, Real& next,
                                          const CountHeat& count) const {
    next += surface_rise(step, cell, open_sides[cell], value, count);
  }
};

}  // namespace nijimi::diffusion
