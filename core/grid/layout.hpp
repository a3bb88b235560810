#pragma once

#include "grid/partition.hpp"

namespace nijimi {

// Where a rank keeps the cells of its block and halo. Fields that share a layout share offsets.
struct Layout {
  // The first cell of each row of the block starts a cache line, in either precision.
  static constexpr int alignment = 16;
  // Schedules that read whole registers may read this far past the last cell.
  static constexpr int slack = 512;

  Box block;
  Box stored;
  std::array<Count, 3> stride{};
  Count origin = 0;
  Count size = 0;

  Layout() = default;

  // The halo is `depth` cells deep along axes with neighbours, and one cell along the others.
  Layout(const Partition& partition, int depth) : block(partition.block()) {
    Cell halo = partition.grid().margin(1);
    for (int axis = 0; axis < 3; ++axis) {
      if (partition.has_neighbours(axis)) halo[axis] = depth;
    }
    stored = block.grown(halo);
    // Rows that are a multiple of a large power of two apart collide in the cache.
    Count pitch = round_up(stored.extent(0), alignment);
    if (pitch % 256 == 0) pitch += alignment;
    stride = {1, pitch, pitch * stored.extent(1)};
    const Count lead = round_up(halo[0], alignment);
    origin = lead - block.lo[0] - stored.lo[1] * stride[1] - stored.lo[2] * stride[2];
    size = lead + stride[2] * stored.extent(2) + slack;
  }

  constexpr Count offset(int i, int j, int k) const {
    return origin + i + j * stride[1] + k * stride[2];
  }
  constexpr Count offset(const Cell& cell) const { return offset(cell[0], cell[1], cell[2]); }

  // From a cell's offset to that of its neighbour across a side.
  constexpr Count step(int side) const {
    return direction_of(side) * (side < 2 ? 1 : side < 4 ? stride[1] : stride[2]);
  }
};

}  // namespace nijimi
