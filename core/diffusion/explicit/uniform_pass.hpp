#pragma once

#include "diffusion/explicit/inflow_tally.hpp"
#include "diffusion/update.hpp"
#include "grid/field.hpp"

namespace nijimi::diffusion {

// A Dirichlet, Neumann or Robin side, as the value of a ghost cell beyond it:  ghost = a u + b.
template <class Real>
struct Wall {
  Real a = 1;
  Real b = 0;

  // Returns the ghost, and adds ghost − u, to which the inflow is proportional, to `sum`.
  KOKKOS_FORCEINLINE_FUNCTION Real ghost(Real u, double& sum, bool counted = true) const {
    const Real value = std::fma(a, u, b);
    if (counted) sum += static_cast<double>(value) - static_cast<double>(u);
    return value;
  }
};

// A pass through one material, for kernels, but for its update. See Schedule::sweep.
template <class Real>
struct WalledPass {
  InflowTally tally;
  Box domain;  // whose sides are walls
  std::array<Wall<Real>, side_count> walls{};
  Point heat_per_difference{};  // by axis: what a face passes in a step, for each unit of ghost − u
  Field<const Real> from{};
  Field<Real> to{};
  Box cells{};
  int steps = 1;
  int ranks_on_node = 1;  // whose fields share a CPU's last cache

  KOKKOS_INLINE_FUNCTION void add_to_tally(int side, Count any_number, double differences) const {
    const double heat = differences * heat_per_difference[axis_of(side)];
    tally.add(side, any_number, heat);
  }

  // The index of the cells that touch a side's wall, along that side's axis.
  constexpr int wall_index(int side) const {
    return direction_of(side) < 0 ? domain.lo[axis_of(side)] : domain.hi[axis_of(side)] - 1;
  }
  // The cells of a box that touch a side's wall.
  constexpr Box at_wall(const Box& box, int side) const {
    return box.clipped(box.with_range(axis_of(side), wall_index(side), wall_index(side) + 1));
  }
};

template <class Update>
struct UniformPass : WalledPass<typename Update::Real> {
  Update update{};
};

}  // namespace nijimi::diffusion
