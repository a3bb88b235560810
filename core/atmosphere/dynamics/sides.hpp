#pragma once

// Walls and open sides.

#include "atmosphere/dynamics/state.hpp"
#include "atmosphere/side.hpp"

namespace nijimi::atmosphere {

// Sets the state in the cells beyond a side. Air that blows in has the base state's values.
template <class Real>
struct FillGhosts {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<Real*> state;
  Side side;
  int species;  // how many there are

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const int index = side.axis == 0 ? i : j;
    const Count step = mesh.step(side.axis);
    const Count ghost = mesh.site(i, level, j).cell;
    const auto at = [&](int other) { return ghost + (other - index) * step; };
    const Count source = at(side.source_of(index));
    Real* const normal = side.axis == 0 ? state.momentum[0] : state.momentum[1];
    Real* const tangent = side.axis == 0 ? state.momentum[1] : state.momentum[0];

    const Real through = normal[at(side.face())];
    if (index != side.face()) {
      const int folded = wrap(index, 2 * side.cells);
      normal[ghost] = side.is_open()         ? through
                      : folded <= side.cells ? normal[at(folded)]
                                             : -normal[at(2 * side.cells - folded)];
    }
    const Real change = state.mass[source];
    const Real mass = base.mass[ghost] + change;
    const bool is_inflow = side.is_open() && static_cast<Real>(side.outward) * through < 0;
    const Real* base_tangent = side.axis == 0 ? base.wind[1] : base.wind[0];
    state.mass[ghost] = change;
    state.heat[ghost] = is_inflow ? base.theta[ghost] * change : state.heat[source];
    tangent[ghost] = is_inflow ? mass * base_tangent[ghost] : tangent[source];
    state.momentum[2][ghost] = is_inflow ? 0 : state.momentum[2][source];
    for (int n = 0; n < species; ++n)
      state.water[n][ghost] = is_inflow ? mass * base.water[n][ghost] : state.water[n][source];
  }
};

inline constexpr double gravity_wave_speed = 30;
inline constexpr double lamb_wave_speed = 320;

// The whole tendency of the flow through a side, for a column of its faces. Gravity waves leave by
// Klemp and Wilhelmson's condition. That alone would let the mass drift without end, so the
// column's total flow is drawn to Flather's: that of a Lamb wave with the column's pressure.
template <class Real>
struct SideTendency {
  Stage<Real> stage;
  Side side;
  int levels;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int /*level*/, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const int axis = side.axis;
    const Count inward = -side.outward * mesh.step(axis);
    const auto outward = static_cast<Real>(side.outward);
    if (!side.is_open()) {
      for (int level = 0; level < levels; ++level) tendency[mesh.site(i, level, j).cell] = 0;
      return;
    }
    Real excess = 0;
    Real column_mass = 0;
    for (int level = 0; level < levels; ++level) {
      const auto [face, column, own] = mesh.site(i, level, j);
      const Count cell = side.outward < 0 ? face : face + inward;
      const Real in_wave =
          mesh.ground.jacobian[column] * stage.pressure_change(cell) / Real(lamb_wave_speed);
      excess += own->depth * (stage.mass(cell) * stage.wind_change(face, axis) - outward * in_wave);
      column_mass += own->depth * stage.mass(cell);
    }
    for (int level = 0; level < levels; ++level) {
      const Count face = mesh.site(i, level, j).cell;
      const Real speed =
          std::max(outward * stage.air.wind[axis][face] + Real(gravity_wave_speed), Real{0});
      tendency[face] =
          -stage.mass_on_side(face, axis) * mesh.per_spacing[axis] *
          (speed * (stage.wind_change(face, axis) - stage.wind_change(face + inward, axis)) +
           Real(gravity_wave_speed) * excess / column_mass);
    }
  }
};

}  // namespace nijimi::atmosphere
