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
    const Offset step = mesh.step(side.axis);
    const Offset ghost = mesh.site(i, level, j).cell;
    const auto at = [&](int other) { return ghost + (other - index) * step; };
    const Offset source = at(side.source_of(index));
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
// Klemp and Wilhelmson's condition. That alone lets the mass and the wind drift without end, above
// all where the ground slopes. So, after Flather, they are drawn to the wind that outgoing waves
// with the column's pressure would have: a Lamb wave for its mean, and gravity waves for the rest.
template <class Real>
struct SideTendency {
  Stage<Real> stage;
  Side side;
  int levels;
  Real* tendency;

  // Level ground needs little, which suits what leaves as no wave. From 0.5 up, sound would grow.
  NIJIMI_INLINE Real grip_at(Offset column) const {
    const Real* slopes =
        side.axis == 0 ? stage.mesh.ground.face_slope[0] : stage.mesh.ground.face_slope[1];
    Real steepest = 0;
    for (int n = 1; n < halo_width; ++n)
      steepest =
          std::max(steepest,
                   std::abs(slopes[column - n * side.outward * stage.mesh.column_step(side.axis)]));
    return std::min(Real(0.03) + 40 * steepest, Real(0.2));
  }

  NIJIMI_INLINE void operator()(int i, int /*level*/, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const int axis = side.axis;
    const Offset inward = -side.outward * mesh.step(axis);
    const auto outward = static_cast<Real>(side.outward);
    if (!side.is_open()) {
      for (int level = 0; level < levels; ++level) tendency[mesh.site(i, level, j).cell] = 0;
      return;
    }
    // p′/ρ in the cell beside a face.
    const auto head = [&](const Site<Real>& face) {
      const Offset cell = side.outward < 0 ? face.cell : face.cell + inward;
      return mesh.ground.jacobian[face.column] * stage.pressure_change(cell) / stage.mass(cell);
    };
    Real mass = 0;
    Real mean_wind = 0;
    Real mean_head = 0;
    for (int level = 0; level < levels; ++level) {
      const Site<Real> face = mesh.site(i, level, j);
      const Real weight = face.level->depth * stage.mass(face.cell);
      mass += weight;
      mean_wind += weight * stage.wind_change(face.cell, axis);
      mean_head += weight * head(face);
    }
    mean_wind /= mass;
    mean_head /= mass;
    const Real in_lamb_wave = outward * mean_head / Real(lamb_wave_speed);
    constexpr Real wave_speed = gravity_wave_speed;
    const Real grip = grip_at(mesh.column_at(i, j));
    for (int level = 0; level < levels; ++level) {
      const Site<Real> face = mesh.site(i, level, j);
      const Real wind = stage.wind_change(face.cell, axis);
      const Real in_waves = in_lamb_wave + outward * (head(face) - mean_head) / wave_speed;
      const Real speed = std::max(outward * stage.air.wind[axis][face.cell] + wave_speed, Real{0});
      tendency[face.cell] = -stage.mass_on_side(face.cell, axis) * mesh.per_spacing[axis] *
                            (speed * (wind - stage.wind_change(face.cell + inward, axis)) +
                             wave_speed * (mean_wind - in_lamb_wave + grip * (wind - in_waves)));
    }
  }
};

}  // namespace nijimi::atmosphere
