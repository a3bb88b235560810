#pragma once

#include "flood/river/river_map.hpp"

namespace nijimi::flood {

// The water in the rivers at time 0: from the result that gives the surface its own, if there is
// one, and else at rest at each reach's initial depth.
struct RiverStart {
  std::vector<double> volumes;                 // by pool
  std::vector<double> velocities, discharges;  // by link

  // Refuses a reach that a result would leave dry although it may have had water.
  RiverStart(const FloodCase& problem, const RiverMap& map, std::vector<std::string>& notes);
};

// Tells whether the pools of a stored state are these.
double layout_mark(const RiverMap& map);

}  // namespace nijimi::flood
