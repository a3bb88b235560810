#pragma once

#include "flood/river/river_map.hpp"
#include "grid/sparse_grid.hpp"

namespace nijimi::flood {

// Which cells of a case have data, which of those are land, and which rank holds them.
class Domain {
 public:
  // Refuses a terrain without data, or one that plainly will not fit in the memory.
  Domain(const FloodCase& flood, const Context& context, double bytes_per_cell);

  const Communicator& ranks() const { return cells.local().ranks; }
  const Box& block() const { return cells.block(); }

  // How far a wave may go in a step. Flow along both axes may take twice the CFL number of a cell.
  double wave_distance() const {
    constexpr double cfl_number = 0.45;
    const Grid& grid = problem.grid;
    return cfl_number * std::min(grid.spacing(0), grid.spacing(grid.dimensions - 1));
  }

  // Of any cell, even beyond the grid.
  bool is_land(const Cell& cell) const {
    return problem.grid.box().contains(cell) && problem.has_data(cell) && !rivers.pool_in(cell);
  }

  // The cell of land that holds a point. Refuses a point on any other.
  Cell land_at(const Point& point, const std::string& subject, const std::string& in_a_river) const;

  const FloodCase& problem;
  const RiverMap rivers;
  const SparseGrid cells;
};

}  // namespace nijimi::flood
