#pragma once

#include "grid/layout.hpp"
#include "ranks/communicator.hpp"

namespace nijimi {

// One rank's part of a grid: its block, how that is stored, and the ranks that hold the rest.
struct LocalGrid {
  Communicator ranks;
  Partition partition;
  HaloShape halo_shape;  // the widest that the layout has room for
  Layout layout;

  // Refuses blocks that are thinner than the halo.
  LocalGrid(const Communicator& all, const Partition& blocks, const HaloShape& shape)
      : ranks(all), partition(blocks), halo_shape(shape), layout(partition, shape) {
    if (shape.width <= partition.widest_halo(shape.may_lap)) return;
    throw InputError("each rank needs " + std::to_string(shape.width) +
                     " cells along a periodic or divided axis, which a grid of " +
                     grid().describe_cells() + " cells lacks; use more cells or fewer ranks");
  }

  LocalGrid(const Communicator& all, const Grid& whole, const CutAxes& may_cut,
            const HaloShape& shape)
      : LocalGrid(all, Partition(whole, all.count(), all.index(), may_cut), shape) {}

  const Grid& grid() const { return partition.grid(); }
};

}  // namespace nijimi
