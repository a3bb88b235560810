#pragma once

// The model's variables. T is a pointer to an array, which a kernel may or may not write.
// All that is conserved is weighted by J, so that transport needs no metric terms.

#include "atmosphere/air.hpp"
#include "atmosphere/dynamics/mesh.hpp"

namespace nijimi::atmosphere {

// What is predicted. Mass and heat are departures from the base state, which a float can hold.
template <class T>
struct State {
  T mass;                              // Jρ′, with the water in it
  T heat;                              // JΘ′, where Θ = ρθm
  std::array<T, 3> momentum;           // Jρu, Jρv, Jρw, on faces; the last is 0 at the ground
  std::array<T, species_count> water;  // Jρq
};

// The hydrostatic air that nothing has disturbed, at each cell's true height.
template <class T>
struct Base {
  T mass, theta, pressure;  // Jρ, θm and p
  std::array<T, 2> wind;
  std::array<T, species_count> water;  // q
};

// What follows from the state that a stage starts from. Through the stage, the pressure's departure
// is taken as stiffness × heat + frozen_pressure.
template <class T>
struct Diagnosed {
  std::array<T, 3> wind;
  T omega;  // the mass flux across levels
  T theta;  // θm
  T stiffness, frozen_pressure;
  std::array<T, species_count> water;  // q
};

// The slow terms, which are frozen through a stage's acoustic substeps.
template <class T>
struct Tendencies {
  std::array<T, 3> momentum;
  T heat;
};

template <class Real>
NIJIMI_INLINE Real whole_mass(const Base<const Real*>& base, const State<const Real*>& state,
                              Offset cell) {
  return base.mass[cell] + state.mass[cell];
}

// What every slow term reads.
template <class Real>
struct Stage {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<const Real*> state;
  Diagnosed<const Real*> air;

  NIJIMI_INLINE Real mass(Offset cell) const { return whole_mass(base, state, cell); }
  NIJIMI_INLINE Real mass_on_side(Offset cell, int axis) const {
    return mean(mass(cell), mass(cell - mesh.step(axis)));
  }
  NIJIMI_INLINE Real mass_on_bottom(Offset cell, const Level<Real>& level) const {
    return level.on_face(mass(cell - mesh.up), mass(cell));
  }
  NIJIMI_INLINE Real wind_change(Offset cell, int axis) const {
    return air.wind[axis][cell] - base.wind[axis][cell];
  }
  NIJIMI_INLINE Real theta_change(Offset cell) const { return air.theta[cell] - base.theta[cell]; }
  NIJIMI_INLINE Real pressure_change(Offset cell) const {
    return std::fma(air.stiffness[cell], state.heat[cell], air.frozen_pressure[cell]);
  }
};

}  // namespace nijimi::atmosphere
