#pragma once

#include "flood/structures/control.hpp"
#include "flood/surface/watched_cells.hpp"

namespace nijimi::flood {

// The faces of an edge over all ranks, as one cross-section. They share a discharge by their
// conveyance under a common level, so it keeps to the wet part of a valley.
class EdgeSection {
 public:
  EdgeSection(const Domain& domain, const std::vector<Control>& own, WatchedCells& watched);

  ControlSetting for_inflow(double discharge) const;
  ControlSetting for_rating(const std::vector<RatingRow>& rating) const;

  // The wave on the deepest part of an inflow.
  double inflow_wave(const ControlSetting& setting) const;

 private:
  struct Slice {
    int cell;  // among the watched
    int side;
    double ground;
    double length;  // of the face
    double width;   // along the edge
  };
  struct WetPart {
    double level, area, width;
  };

  WetPart wet_part(double critical_discharge) const;
  ControlSetting shared(double level, double outflow) const;

  const WatchedCells& watched_;
  std::vector<Slice> slices_;  // from the lowest up
};

}  // namespace nijimi::flood
