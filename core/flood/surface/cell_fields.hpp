#pragma once

// Fields of the surface to and from the case's values and the host's dense arrays.

#include <span>

#include "flood/surface/domain.hpp"
#include "flood/surface/surface_state.hpp"

namespace nijimi::flood {

enum class Setting {
  ground,     // where it is data
  with_data,  // on land and in channels
  on_land,
  depth_to_level,  // on land, less the ground and at least 0
  in_moving_water,
};

// Sets some of the block's cells to the value at their centres. Refuses one that will not do there.
void set_cells(const Reals& field, const Value& value, Setting setting, const Domain& domain,
               const SurfaceState& land);

// Cells that are not land give NaN.
void download_land(const Reals& field, const SurfaceState& land, const Box& box,
                   std::span<double> values);

// A NaN on land gives `in_gaps`.
void upload_land(std::span<const double> values, double in_gaps, const Box& box,
                 const SurfaceState& land, const Reals& field);

}  // namespace nijimi::flood
