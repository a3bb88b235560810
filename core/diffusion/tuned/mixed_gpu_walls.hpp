#pragma once

// The heat through open walls, in a pass of mixed_gpu_planes.hpp. The ghost cells carry it, since
// nothing else needs them. Beforehand, those of u get the rise that it gives in the first step. The
// pass leaves the result of that step in those of v, from which the second rise is found
// afterwards, along with the first of any pass that follows.

#include "diffusion/tuned/mixed_pass.hpp"
#include "parallel/cuda_team.hpp"

namespace nijimi::diffusion {

// A bit for each open wall that a cell touches. It uses the ghost beyond the first.
template <class Step>
constexpr unsigned open_walls_at(const MixedPass<Step>& pass, const Cell& cell) {
  unsigned walls = 0;
  for (int side = 0; side < side_count; ++side) {
    const int axis = axis_of(side);
    const int wall = direction_of(side) < 0 ? pass.domain.lo[axis] : pass.domain.hi[axis] - 1;
    walls |= (pass.is_open[side] && cell[axis] == wall ? 1U : 0U) << side;
  }
  return walls;
}

// A thread takes a face. The walls take turns, since opposite ghosts along x share their cache
// lines.
template <class Step>
struct WallTeam {
  static constexpr int threads = 128;
  static constexpr int per_multiprocessor = 1;
  struct Shared {};

  MixedPass<Step> pass;
  int step;
  std::array<Box, side_count> layers{};

  __device__ __forceinline__ void take(int side, const Cell& place, Flows& through_side) const {
    const unsigned walls = open_walls_at(pass, place);
    if (walls % (1U << side) != 0) return;
    const auto& v = pass.cell_step.to;
    const Count cell = v.layout.offset(place);
    const Count ghost = cell + v.layout.step(side);
    const auto count = [&](int patch, double heat) {
      if (!pass.cells.contains(place)) return;
      patch == side ? through_side.add(heat) : pass.tally.add(patch, blockIdx.x, heat);
    };
    const auto rise = [&](int of_step, typename Step::Real u) {
      return pass.surface_rise(of_step, cell, walls, u, count);
    };
    if (step == 0) {
      pass.u[ghost] = rise(0, pass.u[cell]);
      return;
    }
    const auto result = v[cell] + rise(1, v[ghost]);
    v[cell] = result;
    if (pass.is_followed) v[ghost] = rise(2, result);
  }

  __device__ void operator()(Shared& /*shared*/) const {
    const auto side = static_cast<int>(blockIdx.x % side_count);
    const Count face = Count{blockIdx.x / side_count} * threads + threadIdx.x;
    if (face - gpu::lane() >= layers[side].count()) return;
    Flows heat;
    if (face < layers[side].count()) take(side, layers[side].cell_at(face), heat);
    heat = {gpu::warp_sum(heat.net), gpu::warp_sum(heat.gross)};
    if (gpu::lane() == 0) pass.tally.add(side, face / gpu::warp_size, heat);
  }

  static void launch(const MixedPass<Step>& pass, int step) {
    WallTeam team{pass, step};
    const int reach = pass.steps - 1 - step;
    Count faces = 0;
    for (int side = 0; side < side_count; ++side) {
      if (!pass.is_open[side]) continue;
      team.layers[side] =
          layer_at(pass.domain, side).clipped(pass.cells.grown({reach, reach, reach}));
      faces = std::max(faces, team.layers[side].count());
    }
    if (faces > 0)
      gpu::launch("nijimi::diffusion::mixed_walls", side_count * divide_up<Count>(faces, threads),
                  team);
  }
};

}  // namespace nijimi::diffusion
