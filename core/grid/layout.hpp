#pragma once

#include "grid/partition.hpp"

namespace nijimi {

// The cells round a block that a stencil reads.
struct HaloShape {
  int width = 1;             // of the copies of neighbouring blocks' cells
  bool has_corners = false;  // and edges, which a box stencil needs, or a star taken twice
  int wall_width = 1;        // of the ghost cells beyond a wall, which the model sets
  bool may_lap = false;      // round a periodic axis that is shorter, and not divided
};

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
  std::array<bool, 3> ends_at_wall{};

  Layout() = default;

  Layout(const Partition& partition, const HaloShape& shape) : block(partition.block()) {
    Cell halo = partition.grid().margin(shape.wall_width);
    for (int axis = 0; axis < 3; ++axis) {
      if (partition.has_neighbours(axis)) halo[axis] = std::max(shape.width, shape.wall_width);
      ends_at_wall[axis] = !partition.neighbour(shifted({}, axis, 1));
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

  // The values that this rank computes. A face between two blocks belongs to the upper one.
  constexpr Box owned(Place place) const { return indices_at(place, block, ends_at_wall); }

  constexpr Count offset(int i, int j, int k) const {
    return origin + i + j * stride[1] + k * stride[2];
  }
  constexpr Count offset(const Cell& cell) const { return offset(cell[0], cell[1], cell[2]); }

  constexpr Cell cell_at(Count place) const {
    const Box padded =
        stored.with_range(0, stored.lo[0], stored.lo[0] + static_cast<int>(stride[1]));
    return padded.cell_at(place - offset(stored.lo));
  }

  // From a cell's offset to that of its neighbour across a side.
  constexpr Count step(int side) const {
    return direction_of(side) * (side < 2 ? 1 : side < 4 ? stride[1] : stride[2]);
  }
};

}  // namespace nijimi
