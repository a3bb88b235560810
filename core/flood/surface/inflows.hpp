#pragma once

#include "flood/surface/domain.hpp"
#include "flood/surface/surface_state.hpp"

namespace nijimi::flood {

// Water poured into cells.
class Inflows {
 public:
  struct Share {
    Count cell;
    int source;
    double part;  // of the source's discharge
  };

  // Refuses an inflow that has no cell to pour into.
  Inflows(const Domain& domain, std::vector<Cell>& fed_cells);

  void set_time(const Period& step);
  CflLimit cfl_limit(const SurfaceState& land) const;

  // Returns the volume poured over all ranks.
  double pour(const SurfaceState& land, double dt) const;

 private:
  const FloodCase& case_;
  std::vector<double> cell_counts_;  // by inflow, over all ranks
  SharedArray<double> discharges_;
  Array<Share> shares_;  // in the order of their cells
};

}  // namespace nijimi::flood
