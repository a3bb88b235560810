#pragma once

// The resistances from a cell's node to its neighbours' nodes, its surfaces and its pieces. Each is
// exact where u varies only across flat layers. Along an axis, so is the conductance along them.

#include "diffusion/cut/joint.hpp"
#include "diffusion/cut/mosaic.hpp"
#include "diffusion/cut/stack.hpp"

namespace nijimi::diffusion {

// From a node to a skin.
struct Outlet {
  Skin skin;
  double length;      // through the host, as it conducts along the axis of the skin's side
  double resistance;  // besides
  double total;       // the resistance of both, with a table at its largest
  bool is_whole_face = false;
  bool is_sure = true;  // and not in a sliver, whose value is only rough
  std::vector<Mark> marks{};
  Rise rise{};  // that sources on the way add to the node's value, as the skin meets it
};

// A solid piece has the value of its node, plus `part` of the difference to the neighbour across
// `side`. Or else it lies on the way to one of the cell's outlets, as a Mark does.
struct Lean {
  double part = 0;
  int side = 0;
  int outlet = -1;
};

struct CellWays {
  std::shared_ptr<const CellContents> contents;
  std::array<Joint, side_count> joints;
  std::vector<Outlet> outlets;
  std::vector<Lean> leans;  // by piece

  CellWays() = default;
  // The mosaic has the cell's neighbours.
  CellWays(const DiffusionCase& problem, const Mosaic& mosaic, const Cell& cell);
};

}  // namespace nijimi::diffusion
