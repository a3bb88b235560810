#pragma once

#include <optional>

#include "grid/grid.hpp"

namespace nijimi {

// By axis, whether a model lets the grid be cut across it.
using CutAxes = std::array<bool, 3>;
inline constexpr CutAxes all_axes{true, true, true};

// The grid cut into one block for each rank, as one of those ranks sees it.
class Partition {
 public:
  Partition(const Grid& grid, int rank_count, int rank, const CutAxes& may_cut = all_axes);

  // A block that its model has chosen. The model then knows its neighbours, and this does not.
  Partition(const Grid& grid, const Box& block)
      : grid_(grid), blocks_{1, 1, 1}, place_{}, block_(block) {}

  const Grid& grid() const { return grid_; }
  const Cell& blocks_per_axis() const { return blocks_; }
  const Box& block() const { return block_; }

  // The rank whose block lies in a direction, each part of which is -1, 0 or 1.
  std::optional<int> neighbour(const Cell& direction) const;
  bool has_neighbours(int axis) const { return blocks_[axis] > 1 || grid_.periodic[axis]; }

  // The widest halo that every rank's nearest neighbours can fill.
  int widest_halo(bool may_lap = false) const;

 private:
  Grid grid_;
  Cell blocks_;
  Cell place_;
  Box block_;
};

}  // namespace nijimi
