#pragma once

// How short a step each cell needs.

#include <limits>

#include "atmosphere/dynamics/forcing.hpp"

namespace nijimi::atmosphere {

inline constexpr int substeps_per_step = 6;
inline constexpr double acoustic_courant = 0.7;
// Summed over the axes. Above 1, a cell would give more water than it has, and be limited.
inline constexpr double dry_courant = 1.2;
inline constexpr double moist_courant = 0.9;
// Sound grows where the wind carries it in long steps. By a linear analysis of the scheme, the
// damping holds it while the wind beyond this Mach number keeps to this Courant number.
inline constexpr double gale_mach = 0.12;
inline constexpr double gale_courant = 0.28;
inline constexpr double fastest_wind = 340;

template <class Real>
NIJIMI_INLINE Real larger(Real a, Real b) {
  return a < b ? b : a;
}

// One over the longest stable step; infinite where the air is no longer sane.
template <class Real, bool Mixes>
struct StepRate {
  Stage<Real> stage;
  Mixing<Real> mixing;
  Real per_courant;
  Real* rate;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const Offset cell = at.cell;
    const auto fastest = [&](const Real* field, Offset step) NIJIMI_INLINE_LAMBDA {
      return larger(std::abs(field[cell]), std::abs(field[cell + step]));
    };
    const auto [per_dx, per_dy] = mesh.per_spacing;
    const Real per_jacobian = mesh.ground.per_jacobian[at.column];
    const Real per_depth = at.level->per_depth;
    const Real per_mass = reciprocal(stage.mass(cell));
    const Real u = fastest(stage.air.wind[0], 1);
    const Real v = fastest(stage.air.wind[1], mesh.north);
    const Real rise = fastest(stage.air.omega, mesh.up) * per_mass;
    Real transport = u * per_dx + v * per_dy + rise * per_depth;
    if constexpr (Mixes) {
      const Real neighbours =
          2 * (per_dx * per_dx + per_dy * per_dy) +
          per_jacobian * per_jacobian * per_depth * (at.level[0].per_gap + at.level[1].per_gap);
      transport += larger(mixing.for_wind, mixing.for_scalars) * mixing.viscosity[cell] * per_mass *
                   neighbours;
    }

    // Sound that runs along a sloping level crosses others, and that part is explicit too.
    const auto crossing = [&](int axis) NIJIMI_INLINE_LAMBDA {
      const Real slope = std::abs(mesh.ground.lift[2 * axis][at.column]) +
                         std::abs(mesh.ground.lift[2 * axis + 1][at.column]);
      const Real levels = slope * at.level->decay * per_depth;
      return mesh.per_spacing[axis] * mesh.per_spacing[axis] + Real{0.25} * levels * levels;
    };
    const Real sound_squared = stage.air.stiffness[cell] * stage.air.theta[cell];
    constexpr Real per_acoustic = 1 / (substeps_per_step * acoustic_courant);
    const Real acoustic = sound_squared * (crossing(0) + crossing(1)) * per_acoustic * per_acoustic;
    // Air at rest must not fall through a cell within its first step.
    const Real falling = mesh.gravity * std::abs(stage.theta_change(cell)) *
                         reciprocal(stage.air.theta[cell]) * per_depth * per_jacobian;

    const Real gale =
        (u * per_dx + v * per_dy) * Real(1 / gale_courant) *
        (1 - Real(gale_mach) * square_root(sound_squared * reciprocal(u * u + v * v + 1)));

    const Real needed = larger(larger(transport * per_courant, gale),
                               square_root(larger(acoustic, falling) + Real(1e-20)));
    const Real sanity = Real(fastest_wind) - (u + v + rise) / 2;
    const Real least = per_mass < sound_squared ? per_mass : sound_squared;
    rate[cell] = (sanity > 0) & (least > 0) ? needed : std::numeric_limits<Real>::infinity();
  }
};

// For the lowest level, after StepRate.
template <class Real>
struct FrictionRate {
  GroundFriction<Real> friction;
  Real* rate;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = friction.stage.mesh.site(i, level, j);
    rate[at.cell] += larger(friction.template rate<0>(at), friction.template rate<1>(at));
  }
};

}  // namespace nijimi::atmosphere
