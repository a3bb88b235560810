#pragma once

#include "atmosphere/case.hpp"
#include "atmosphere/dynamics/mesh.hpp"
#include "grid/local_grid.hpp"

namespace nijimi::atmosphere {

// One rank's part of a case. Its boxes run along x, up, and along y, as memory does.
struct Domain {
  static constexpr HaloShape halo_shape{halo_width, true, halo_width, true};

  const AtmosphereCase& problem;
  LocalGrid shown;  // with the axes as users have them
  LocalGrid local;
  Box block;
  std::vector<Side> sides;  // the walls and open sides that the block touches, x before y

  Domain(const AtmosphereCase& whole, const Communicator& ranks);

  // From users' axes to these, or back.
  Cell turned(const Cell& cell) const {
    return problem.grid.dimensions == 3 ? Cell{cell[0], cell[2], cell[1]} : cell;
  }
  Box turned(const Box& box) const { return {turned(box.lo), turned(box.hi)}; }

  static Box lowest(const Box& box) { return box.with_range(1, 0, 1); }
  // The block with its halo and ghosts, from the ground to the lid.
  Box stored() const { return local.layout.stored.with_range(1, 0, block.hi[1]); }
  // A part of the block, reaching out of it where it is at an edge.
  Box reaching(Box part, int below, int above) const;
  Box faces_on(const Side& side) const {
    return block.with_range(box_axis(side.axis), side.face(), side.face() + 1);
  }

  // Of a place in a column, measured in levels.
  double height(int i, double level, int j) const {
    return problem.grid.height(problem.elevation(i, j), level);
  }
  // In the order of a formula's x, y and z.
  Point place(double i, double j, double height) const;
  std::string describe(const Cell& cell) const;
};

}  // namespace nijimi::atmosphere
