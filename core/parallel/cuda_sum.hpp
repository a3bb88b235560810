#pragma once

// Sums over a large box, at the speed of memory. Kokkos's own reduction gives each block one long
// stretch of the range, and reaches about half of that with a stencil.

#include "parallel/cuda_team.hpp"
#include "parallel/loop.hpp"

namespace nijimi::gpu {

// `Total` holds doubles alone, and joins by adding them.
template <class Total, class Body>
struct SumTeam {
  static constexpr Cell tile{2 * warp_size, 4, 8};
  static constexpr int threads = tile[0] * tile[1];
  static constexpr int warps = threads / warp_size;
  static constexpr int per_multiprocessor = 4;
  struct Shared {};

  Box cells, tiles;
  int along;  // the axis of each thread's column
  Total* by_warp;
  Body body;

  __device__ void operator()(Shared& /*shared*/) const {
    constexpr int width = tile[0], rows = tile[1], height = tile[2];
    const auto n = static_cast<int>(blockIdx.x);
    const auto thread = static_cast<int>(threadIdx.x);
    const int i = cells.lo[0] + n % tiles.hi[0] * width + thread % width;
    const int row = n / tiles.hi[0] % tiles.hi[1] * rows + thread / width;
    const int plane = n / tiles.hi[0] / tiles.hi[1];
    Total total{};
    for (int m = 0; m < height; ++m) {
      const int j = cells.lo[1] + (along == 1 ? row * height + m : row);
      const int k = cells.lo[2] + (along == 2 ? plane * height + m : plane);
      if (cells.contains({i, j, k})) body(i, j, k, total);
    }
    for (std::size_t part = 0; part < sizeof total / sizeof(double); ++part) {
      double& sum = reinterpret_cast<double*>(&total)[part];
      sum = warp_sum(sum);
    }
    if (lane() == 0) by_warp[Count{n} * warps + thread / warp_size] = total;
  }
};

// As reduce_cells. It enlarges `scratch` as it needs.
template <class Total, class Body>
Total sum_cells(const char* label, const Box& cells, Array<double>& scratch, const Body& body) {
  using Team = SumTeam<Total, Body>;
  const auto [width, rows, height] = Team::tile;
  const int along = cells.extent(2) >= height ? 2 : 1;
  const Box tiles{{},
                  {divide_up(cells.extent(0), width),
                   divide_up(cells.extent(1), along == 1 ? rows * height : rows),
                   divide_up(cells.extent(2), along == 2 ? height : 1)}};
  const Count warps = tiles.count() * Team::warps;
  const Count doubles = warps * (sizeof(Total) / sizeof(double));
  if (std::ssize(scratch) < doubles) scratch = uninitialised_array<double>(label, doubles);
  Total* const by_warp = reinterpret_cast<Total*>(scratch.data());
  launch(label, tiles.count(), Team{cells, tiles, along, by_warp, body});
  return reduce_indices<Total>(
      label, warps, KOKKOS_LAMBDA(Count n, Total & total) { total.join(by_warp[n]); });
}

}  // namespace nijimi::gpu
