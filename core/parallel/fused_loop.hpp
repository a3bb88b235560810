#pragma once

// One pass over a box that does several things to each cell, for wide stencils over many arrays.

#include "base/inline.hpp"
#include "parallel/loop.hpp"

#if NIJIMI_ON_CUDA
#include "parallel/cuda_team.hpp"
#endif

namespace nijimi {

// Cells, and an index along x at which their rows meet the start of a cache line.
struct AlignedBox {
  Box box;
  int aligned;

  // NOLINTNEXTLINE(google-explicit-constructor): most boxes start on one
  AlignedBox(const Box& cells) : box(cells), aligned(cells.lo[0]) {}
  AlignedBox(const Box& cells, int index) : box(cells), aligned(index) {}
};

#if NIJIMI_ON_CUDA
namespace gpu {

// A team is thick along all three axes, so that most of a stencil comes from the first-level cache.
inline constexpr Cell fused_team{32, 4, 2};

template <class... Bodies>
__global__ void __launch_bounds__(256, 4)
    run_fused(const Box box, const int lead, const __grid_constant__ Bodies... bodies) {
  const int i = box.lo[0] - lead + static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int j = box.lo[1] + static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int k = box.lo[2] + static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z);
  if (i >= box.lo[0] && i < box.hi[0] && j < box.hi[1] && k < box.hi[2]) (bodies(i, j, k), ...);
}

}  // namespace gpu
#else

// The copy shows the compiler that no store changes the body's own numbers.
template <class Body>
[[gnu::noinline]] void run_along_row(const Body& given, int first, int end, int j, int k) {
  const Body body = given;
#pragma omp simd
  for (int i = first; i < end; ++i) body(i, j, k);
}
#endif

// Calls each body(i, j, k) in turn for each cell. None may use what is written for another cell.
template <class... Bodies>
void for_each_cell_fused(const char* label, const AlignedBox& cells, const Bodies&... bodies) {
  const Box& box = cells.box;
  if (box.empty()) return;
#if NIJIMI_ON_CUDA
  constexpr int most_teams = 65535;
  const int lead = wrap(box.lo[0] - cells.aligned, gpu::fused_team[0]);
  const Cell team{gpu::fused_team[0], gpu::fused_team[1],
                  std::min(int{gpu::fused_team[2]}, box.extent(2))};
  for (int first = box.lo[2]; first < box.hi[2]; first += most_teams) {
    const Box part = box.with_range(2, first, std::min(first + most_teams, box.hi[2]));
    const auto count = [&](int axis) {
      return divide_up(part.extent(axis) + (axis == 0 ? lead : 0), team[axis]);
    };
    gpu::profiled(label, [&] {
      gpu::run_fused<<<dim3(count(0), count(1), count(2)), dim3(team[0], team[1], team[2]), 0,
                       Execution().cuda_stream()>>>(part, lead, bodies...);
    });
  }
#else
  for_each_row(label, box, [&](int first, int end, int j, int k) {
    (run_along_row(bodies, first, end, j, k), ...);
  });
#endif
}

}  // namespace nijimi
