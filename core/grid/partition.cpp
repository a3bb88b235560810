#include "grid/partition.hpp"

#include <limits>

#include "base/error.hpp"

namespace nijimi {
namespace {

// The cut with the least area between blocks. Cuts across x count for more: they break rows.
Cell best_cut(const Grid& grid, int rank_count, const CutAxes& may_cut) {
  const auto most = [&](int axis) { return may_cut[axis] ? grid.cells[axis] : 1; };
  std::optional<Cell> best;
  double least_area = std::numeric_limits<double>::infinity();
  for (int x = 1; x <= std::min(rank_count, most(0)); ++x) {
    if (rank_count % x != 0) continue;
    for (int y = 1; y <= std::min(rank_count / x, most(1)); ++y) {
      const int z = rank_count / x / y;
      if (x * y * z != rank_count || z > most(2)) continue;
      const double area =
          1.5 * (x - 1) / grid.cells[0] + (y - 1.0) / grid.cells[1] + (z - 1.0) / grid.cells[2];
      if (area < least_area) {
        least_area = area;
        best = Cell{x, y, z};
      }
    }
  }
  if (!best) {
    throw InputError("a grid of " + grid.describe_cells() + " cells cannot be cut into " +
                     std::to_string(rank_count) + " blocks; use fewer ranks");
  }
  return *best;
}

}  // namespace

Partition::Partition(const Grid& grid, int rank_count, int rank, const CutAxes& may_cut)
    : grid_(grid),
      blocks_(best_cut(grid, rank_count, may_cut)),
      place_(Box{{}, blocks_}.cell_at(rank)) {
  for (int axis = 0; axis < 3; ++axis) {
    const Count cells = grid.cells[axis];
    block_.lo[axis] = static_cast<int>(cells * place_[axis] / blocks_[axis]);
    block_.hi[axis] = static_cast<int>(cells * (place_[axis] + 1) / blocks_[axis]);
  }
}

std::optional<int> Partition::neighbour(const Cell& direction) const {
  Cell place{};
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] = place_[axis] + direction[axis];
    if (grid_.periodic[axis]) place[axis] = wrap(place[axis], blocks_[axis]);
  }
  const Box places{{}, blocks_};
  if (!places.contains(place)) return std::nullopt;
  return static_cast<int>(places.position(place));
}

int Partition::widest_halo(bool may_lap) const {
  int width = std::numeric_limits<int>::max();
  for (int axis = 0; axis < 3; ++axis) {
    if (may_lap ? blocks_[axis] > 1 : has_neighbours(axis))
      width = std::min(width, grid_.cells[axis] / blocks_[axis]);
  }
  return width;
}

}  // namespace nijimi
