#pragma once

#include "flood/land.hpp"

namespace nijimi::flood {

// Open and level sides, as ghost cells. Walls need nothing: their ghosts are high and dry.
class Sides {
 public:
  struct Face {
    Count cell;
    int side;
    double length;
    Traffic traffic;
  };

  // Sets the ground beyond the sides.
  Sides(const FloodCase& problem, const RiverMap& rivers, const Land& land);

  void set_time(double time) {
    if (levels_vary_) sample_levels(time);
  }

  // The waves that the levels held at that time can make.
  Pace pace() const { return pace_; }

  // Sets the ghosts for a step, and counts what will cross the sides in it.
  void apply(const Land& land, double dt) const;

  Traffic take_traffic();

 private:
  struct Place {
    Cell cell;
    int side;
    double ground;
  };

  void sample_levels(double time);

  const FloodCase& case_;
  double wave_distance_;
  std::vector<Place> places_;  // of the faces of level sides, which come first
  Array<Face> faces_;
  Array<double> levels_;
  bool levels_vary_ = false;
  Pace pace_;
};

}  // namespace nijimi::flood
