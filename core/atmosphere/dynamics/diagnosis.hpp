#pragma once

// From what is conserved to wind, temperature and pressure.

#include "atmosphere/dynamics/metric_terms.hpp"
#include "atmosphere/dynamics/state.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::atmosphere {

template <class Real>
struct DiagnoseAir {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<const Real*> state;
  Diagnosed<Real*> air;
  const Real* heat_at_start;  // of the step, where the acoustic substeps begin
  Real* fast_pressure;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const auto [cell, column, own] = mesh.site(i, level, j);
    const Real mass = whole_mass(base, state, cell);
    const Real u =
        state.momentum[0][cell] * reciprocal(mean(mass, whole_mass(base, state, cell - 1)));
    const Real v = state.momentum[1][cell] *
                   reciprocal(mean(mass, whole_mass(base, state, cell - mesh.north)));

    // At the ground the wind follows the slope.
    const Real up_slope = flux_up_slope(mesh, state.momentum, cell, column);
    const Real upward = state.momentum[2][cell];
    const Real w = std::fma((1 - own->is_aloft) * mesh.ground.jacobian[column], up_slope, upward) *
                   reciprocal(own->on_face(whole_mass(base, state, cell - mesh.up), mass));
    const Real omega =
        flux_across(*own, upward * mesh.ground.per_jacobian[column],
                    flux_up_slope(mesh, state.momentum, cell - mesh.up, column), up_slope);

    // p ∝ Θ^γ
    const Real base_heat = base.mass[cell] * base.theta[cell];
    const Real heat = state.heat[cell];
    const Real pressure =
        base.pressure[cell] * power_change(heat * reciprocal(base_heat), dry_gamma);
    const Real stiffness =
        Real(dry_gamma) * (base.pressure[cell] + pressure) * reciprocal(base_heat + heat);
    const Real theta = std::fma(std::fma(-base.theta[cell], state.mass[cell], heat),
                                reciprocal(mass), base.theta[cell]);

    fast_pressure[cell] = stiffness * heat_at_start[cell];
    air.wind[0][cell] = u;
    air.wind[1][cell] = v;
    air.wind[2][cell] = w;
    air.omega[cell] = omega;
    air.theta[cell] = theta;
    air.stiffness[cell] = stiffness;
    air.frozen_pressure[cell] = std::fma(-stiffness, heat, pressure);
  }
};

template <class Real>
struct DiagnoseWater {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<const Real*> state;
  std::array<Real*, species_count> parts;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Offset cell = mesh.site(i, level, j).cell;
    const Real per_mass = reciprocal(whole_mass(base, state, cell));
    const std::array water{state.water[vapour][cell], state.water[cloud][cell],
                           state.water[rain][cell]};
    parts[vapour][cell] = water[vapour] * per_mass;
    parts[cloud][cell] = water[cloud] * per_mass;
    parts[rain][cell] = water[rain] * per_mass;
  }
};

}  // namespace nijimi::atmosphere
