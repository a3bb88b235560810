#pragma once

// Slow terms that a case may add: the Earth's turning, sponges, and the ground's friction.

#include "atmosphere/dynamics/mixing.hpp"

namespace nijimi::atmosphere {

// The mean of four faces, for the wind across an axis on a face of that axis.
template <int Axis, class Real, class WindAt>
NIJIMI_INLINE Real cross_wind(const Mesh<Real>& mesh, Offset cell, const WindAt& wind_at) {
  const Offset behind = cell - mesh.step(Axis);
  const Offset across = mesh.step(1 - Axis);
  return mean(mean(wind_at(cell), wind_at(cell + across)),
              mean(wind_at(behind), wind_at(behind + across)));
}

// The base wind is geostrophic, so Coriolis acts on departures from it. Sponges relax those.
template <class Real>
struct TurnAndRelax {
  Stage<Real> stage;
  Tendencies<Real*> slow;
  Real coriolis;

  template <int Axis>
  NIJIMI_INLINE Real horizontal(const Site<Real>& at) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Real across = cross_wind<Axis>(mesh, at.cell, [&](Offset cell) NIJIMI_INLINE_LAMBDA {
      return stage.wind_change(cell, 1 - Axis);
    });
    const Real rate = mean_behind(mesh.ground.sponge, at.column, mesh.column_step(Axis));
    return stage.mass_on_side(at.cell, Axis) *
           ((Axis == 0 ? coriolis : -coriolis) * across - rate * stage.wind_change(at.cell, Axis));
  }

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = stage.mesh.site(i, level, j);
    const Offset cell = at.cell;
    const Real rate = stage.mesh.ground.sponge[at.column];
    const Real eastward = slow.momentum[0][cell] + horizontal<0>(at);
    const Real northward = slow.momentum[1][cell] + horizontal<1>(at);
    const Real upward = slow.momentum[2][cell] - rate * stage.state.momentum[2][cell];
    slow.heat[cell] -= rate * stage.mass(cell) * stage.theta_change(cell);
    slow.momentum[0][cell] = eastward;
    slow.momentum[1][cell] = northward;
    slow.momentum[2][cell] = upward;
  }
};

// The stress is ρ Cd |u| u by the logarithmic law, or else ρν u over the lowest centre's height.
template <class Real>
struct GroundFriction {
  Stage<Real> stage;
  Mixing<Real> mixing;
  bool is_no_slip;
  Tendencies<Real*> slow;

  // How fast it stops the lowest level's wind, per second.
  template <int Axis>
  NIJIMI_INLINE Real rate(const Site<Real>& at) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Offset step = mesh.column_step(Axis);
    const Real per_depth =
        at.level->per_depth * mean_behind(mesh.ground.per_jacobian, at.column, step);
    if (is_no_slip) {
      return 2 * mixing.for_wind * mean_behind(mixing.viscosity, at.cell, mesh.step(Axis)) /
             stage.mass_on_side(at.cell, Axis) * per_depth * per_depth;
    }
    const Real along = stage.air.wind[Axis][at.cell];
    const Real across = cross_wind<Axis>(mesh, at.cell, [&](Offset cell) NIJIMI_INLINE_LAMBDA {
      return stage.air.wind[1 - Axis][cell];
    });
    return mean_behind(mesh.ground.drag, at.column, step) *
           std::sqrt(along * along + across * across) * per_depth;
  }

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = stage.mesh.site(i, level, j);
    slow.momentum[0][at.cell] -= rate<0>(at) * stage.state.momentum[0][at.cell];
    slow.momentum[1][at.cell] -= rate<1>(at) * stage.state.momentum[1][at.cell];
  }
};

}  // namespace nijimi::atmosphere
