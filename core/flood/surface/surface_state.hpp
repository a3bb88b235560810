#pragma once

// The surface as the kernels that work on a few cells see it: in double, whatever its precision.

#include "flood/cfl_limit.hpp"
#include "flood/surface/stage.hpp"
#include "parallel/loop.hpp"

namespace nijimi::flood {

// The ground of a cell between a river's banks, which takes rain but is not land.
inline constexpr double channel_height = 2 * wall_height;

// Floats or doubles, by cell, in the device's memory.
struct Reals {
  void* values = nullptr;
  bool is_single = false;

  template <class Real>
  constexpr Real* as() const {
    return static_cast<Real*>(values);
  }
  constexpr double operator[](Count cell) const {
    return is_single ? as<float>()[cell] : as<double>()[cell];
  }
  constexpr void set(Count cell, double value) const {
    if (is_single)
      as<float>()[cell] = static_cast<float>(value);
    else
      as<double>()[cell] = value;
  }
};

struct WaterFields {
  Reals depth, u, v;

  constexpr Water<double> operator[](Count cell) const { return {depth[cell], u[cell], v[cell]}; }
};

struct SurfaceState {
  Terrain terrain{};
  WaterFields water;
  double cell_area = 0;
  double wave_distance = 0;  // how far a wave may go in a step
  std::uint32_t dither = 0;

  constexpr Count offset(const Cell& cell) const { return terrain.layout.offset(cell); }
  constexpr bool is_land(Count cell) const { return terrain.ground[cell] < wall_height; }
  constexpr double level(Count cell) const { return terrain.ground[cell] + water.depth[cell]; }

  // Water that is added brings no momentum, and water that is taken leaves with its share.
  NIJIMI_INLINE void pour(Count cell, double volume) const {
    if (volume == 0) return;
    const double before = water.depth[cell];
    const double rise = volume / cell_area;
    const double after =
        water.depth.is_single
            ? greater(deepened(static_cast<float>(before), static_cast<float>(rise), dither), 0.0F)
            : greater(before + rise, 0.0);
    const double kept = after <= still_depth ? 0 : lesser(before / after, 1.0);
    water.depth.set(cell, after);
    water.u.set(cell, water.u[cell] * kept);
    water.v.set(cell, water.v[cell] * kept);
  }
};

}  // namespace nijimi::flood
