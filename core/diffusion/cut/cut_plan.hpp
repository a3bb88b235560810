#pragma once

// The irregular cells of a block: those that a surface cuts, their neighbours, and those beside a
// contact. Kernels find all that is special about them in these lists.

#include "diffusion/cut/gauges.hpp"

namespace nijimi::diffusion {

// Some of a material that a node answers for. Volumes are over the mean cell's.
struct Share {
  int material;
  double heated;  // the volume whose source it gets
  double stored;  // the volume whose heat it holds
};

struct IrregularCell {
  static constexpr int plain = -1;

  Count offset = 0;
  std::array<int, side_count> link{plain, plain, plain, plain, plain, plain};  // by side
  int first_share = 0;
  int end_share = 0;
  double capacity = 0;   // with tables at their least
  double stiffness = 0;  // the most that the conductances to its neighbours and skins can sum to
};

struct CutPlan {
  struct Origin {
    Cell cell;
    Bounds bounds;
  };
  struct PlannedSkin {
    Cell cell;
    Outlet outlet;
  };

  std::vector<IrregularCell> cells;  // the block's in order, and then its halo's
  Count own_count = 0;
  std::vector<Link> links;
  std::vector<Share> shares;
  std::vector<Origin> origins;     // by share, where it lies
  std::vector<PlannedSkin> skins;  // in the order of their cells
  Gauges gauges;
  std::vector<double> host_conductivities;  // of the block's cells
  // By material: the cut cells that count as its own, and all its pieces in any.
  std::vector<double> nominal_volumes, true_volumes;

  // The mosaic has two cells more than the block on every side.
  CutPlan(const DiffusionCase& problem, const Mosaic& mosaic, const Layout& layout);

  std::vector<Count> own_offsets() const;
  bool has(Count offset) const;  // among the block's
};

}  // namespace nijimi::diffusion
