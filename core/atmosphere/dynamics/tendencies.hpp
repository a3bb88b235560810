#pragma once

// The slow terms that every case has: all of the equations but what the acoustic substeps take.

#include "atmosphere/dynamics/advection.hpp"
#include "atmosphere/dynamics/metric_terms.hpp"
#include "atmosphere/dynamics/state.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::atmosphere {

template <class Real>
NIJIMI_INLINE const Real* mass_flux_along(const Stage<Real>& stage, int axis) {
  return axis == 2 ? stage.air.omega : stage.state.momentum[axis];
}

template <class Real, int Axis>
struct HorizontalTendency {
  Stage<Real> stage;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const auto mass_flux = on_faces(mesh, at.cell, [&](int axis, Count cell) NIJIMI_INLINE_LAMBDA {
      return mean_behind(mass_flux_along(stage, axis), cell, mesh.step(Axis));
    });
    tendency[at.cell] = advective_fluxes(mesh, mass_flux, stage.air.wind[Axis] + at.cell,
                                         at.level[0].at_face, at.level[1].at_face)
                            .convergence(mesh, at.level->per_depth) +
                        pressure_force<Axis>(mesh, at, stage.air.frozen_pressure) +
                        weight_force<Axis>(mesh, at, stage.state.mass);
  }
};

template <class Real>
struct VerticalTendency {
  Stage<Real> stage;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const auto mass_flux = on_faces(mesh, at.cell, [&](int axis, Count cell) NIJIMI_INLINE_LAMBDA {
      const Real* flux = mass_flux_along(stage, axis);
      return axis == 2 ? mean_behind(flux, cell, mesh.up)
                       : at.level->on_face(flux[cell - mesh.up], flux[cell]);
    });
    const Real* pressure = stage.air.frozen_pressure + at.cell;
    tendency[at.cell] = std::fma(pressure[-mesh.up] - pressure[0], at.level->per_gap,
                                 advective_fluxes(mesh, mass_flux, stage.air.wind[2] + at.cell,
                                                  at.level[-1].at_centre, at.level[0].at_centre)
                                     .convergence(mesh, at.level->per_gap));
  }
};

// The substeps carry the mean of the two cells beside a face, so this is what fifth order adds.
template <class Real>
struct HeatTendency {
  Stage<Real> stage;
  Real* tendency;

  NIJIMI_INLINE static FaceWeights<Real> less_mean(const FaceWeights<Real>& all) {
    return {{all.centred[0] - Real{0.5}, all.centred[1], all.centred[2]},
            {all.upwind[0], all.upwind[1], all.upwind[2]}};
  }

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const auto mass_flux = on_faces(mesh, at.cell, [&](int axis, Count cell) NIJIMI_INLINE_LAMBDA {
      return mass_flux_along(stage, axis)[cell];
    });
    tendency[at.cell] =
        advective_fluxes(mesh, mass_flux, stage.air.theta + at.cell, less_mean(at.level[0].at_face),
                         less_mean(at.level[1].at_face),
                         less_mean(FaceWeights<Real>::with_room(stencil_reach)))
            .convergence(mesh, at.level->per_depth);
  }
};

// Adds −Θ (γm/γ − 1) ∇·u: water's heat capacity makes air cool less as it expands.
template <class Real>
struct MoistExpansion {
  Stage<Real> stage;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    using std::fma;
    const Mesh<Real>& mesh = stage.mesh;
    const auto [cell, column, own] = mesh.site(i, level, j);
    const Real* jacobian = mesh.ground.jacobian + column;
    const auto& wind = stage.air.wind;
    // The lid has no air above it, and no flux.
    const auto rise = [&](Count face, const Level<Real>& layer) NIJIMI_INLINE_LAMBDA {
      return jacobian[0] * stage.air.omega[face] * reciprocal(stage.mass_on_bottom(face, layer));
    };
    const OnFaces<Real> volume_flux{
        mean(jacobian[0], jacobian[-1]) * wind[0][cell],
        mean(jacobian[0], jacobian[1]) * wind[0][cell + 1],
        mean(jacobian[0], jacobian[-mesh.column_north]) * wind[1][cell],
        mean(jacobian[0], jacobian[mesh.column_north]) * wind[1][cell + mesh.north],
        rise(cell, own[0]),
        rise(cell + mesh.up, own[1])};

    const Real gas = stage.air.water[vapour][cell];
    const Real liquid = stage.air.water[cloud][cell] + stage.air.water[rain][cell];
    const Real cv = fma(gas, Real(vapour_cv - dry_cv),
                        fma(liquid, Real(liquid_capacity - dry_cv), Real(dry_cv)));
    const Real cp_excess = fma(gas, Real(vapour_cp / dry_gamma - vapour_cv),
                               liquid * Real(liquid_capacity / dry_gamma - liquid_capacity));
    const Real heat = stage.mass(cell) * stage.air.theta[cell] * mesh.ground.per_jacobian[column];
    tendency[cell] = fma(heat * cp_excess * reciprocal(cv),
                         volume_flux.convergence(mesh, own->per_depth), tendency[cell]);
  }
};

}  // namespace nijimi::atmosphere
