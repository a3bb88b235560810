#pragma once

// The slow terms that every case has: all of the equations but what the acoustic substeps take.

#include "atmosphere/dynamics/advection.hpp"
#include "atmosphere/dynamics/metric_terms.hpp"
#include "atmosphere/dynamics/mixing.hpp"

namespace nijimi::atmosphere {

template <class Real>
struct SlowTerm {
  Stage<Real> stage;
  Mixing<Real> mixing;
  Real* tendency;

  NIJIMI_INLINE const Mesh<Real>& mesh() const { return stage.mesh; }
  NIJIMI_INLINE const Real* mass_flux(int axis) const {
    return axis == 2 ? stage.air.omega : stage.state.momentum[axis];
  }
};

template <class Real, int Home, bool Mixes>
struct HorizontalTendency : SlowTerm<Real> {
  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    const auto& [stage, mixing, tendency] = static_cast<const SlowTerm<Real>&>(*this);
    Real flux =
        advected(mean_behind(this->mass_flux(Axis), at.cell, stage.mesh.step(Home)),
                 stage.air.wind[Home] + at.cell, stage.mesh.step(Axis), face_weights<Axis>(at));
    if constexpr (Mixes) {
      flux += diffusive_flux<Axis, Home>(stage.mesh, at, mixing, stage.air.wind[Home],
                                         stage.base.wind[Home]);
    }
    return flux;
  }

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    const Stage<Real>& stage = this->stage;
    this->tendency[at.cell] = flux.convergence(stage.mesh, at.level->per_depth) +
                              pressure_force<Home>(stage.mesh, at, stage.air.frozen_pressure) +
                              weight_force<Home>(stage.mesh, at, stage.state.mass);
  }
};

template <class Real, bool Mixes>
struct VerticalTendency : SlowTerm<Real> {
  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    const auto& [stage, mixing, tendency] = static_cast<const SlowTerm<Real>&>(*this);
    const Real below = this->mass_flux(Axis)[at.cell - stage.mesh.up];
    const Real above = this->mass_flux(Axis)[at.cell];
    const Real* w = stage.air.wind[2];
    Real flux = 0;
    if constexpr (Axis == 2)
      flux = advected(mean(below, above), w + at.cell, stage.mesh.up, at.level[-1].at_centre);
    else
      flux = advected(at.level->on_face(below, above), w + at.cell, stage.mesh.step(Axis),
                      face_weights<Axis>(at));
    if constexpr (Mixes) flux += diffusive_flux<Axis, 2>(stage.mesh, at, mixing, w);
    return flux;
  }

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    const Stage<Real>& stage = this->stage;
    const Real* pressure = stage.air.frozen_pressure + at.cell;
    this->tendency[at.cell] = std::fma(pressure[-stage.mesh.up] - pressure[0], at.level->per_gap,
                                       flux.convergence(stage.mesh, at.level->per_gap));
  }
};

// The substeps carry the mean of the two cells beside a face, so this is what fifth order adds.
// It adds nothing for the base state, whose rise along a level then matches the ground's slope;
// else air at rest over rough ground starts to move.
template <class Real, bool Mixes>
struct HeatTendency : SlowTerm<Real> {
  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    const Stage<Real>& stage = this->stage;
    FaceWeights<Real> weights = face_weights<Axis>(at);
    weights.centred[0] -= Real{0.5};
    Real flux = advected(this->mass_flux(Axis)[at.cell], weights, [&](int n) NIJIMI_INLINE_LAMBDA {
      return stage.theta_change(at.cell + n * stage.mesh.step(Axis));
    });
    if constexpr (Mixes)
      flux += diffusive_flux<Axis, at_centres>(stage.mesh, at, this->mixing, stage.air.theta,
                                               stage.base.theta);
    return flux;
  }

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    this->tendency[at.cell] = flux.convergence(this->mesh(), at.level->per_depth);
  }
};

// Adds −Θ (γm/γ − 1) ∇·u: water's heat capacity makes air cool less as it expands.
template <class Real>
struct MoistExpansion : SlowTerm<Real> {
  // Of volume.
  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    const Stage<Real>& stage = this->stage;
    const Real* jacobian = stage.mesh.ground.jacobian;
    if constexpr (Axis == 2) {
      return jacobian[at.column] * stage.air.omega[at.cell] *
             reciprocal(stage.mass_on_bottom(at.cell, *at.level));
    } else {
      return mean_behind(jacobian, at.column, stage.mesh.column_step(Axis)) *
             stage.air.wind[Axis][at.cell];
    }
  }

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    using std::fma;
    const Stage<Real>& stage = this->stage;
    const Offset cell = at.cell;
    const Real gas = stage.air.water[vapour][cell];
    const Real liquid = stage.air.water[cloud][cell] + stage.air.water[rain][cell];
    const Real cv = fma(gas, Real(vapour_cv - dry_cv),
                        fma(liquid, Real(liquid_capacity - dry_cv), Real(dry_cv)));
    const Real cp_excess = fma(gas, Real(vapour_cp / dry_gamma - vapour_cv),
                               liquid * Real(liquid_capacity / dry_gamma - liquid_capacity));
    const Real heat =
        stage.mass(cell) * stage.air.theta[cell] * stage.mesh.ground.per_jacobian[at.column];
    this->tendency[cell] =
        fma(heat * cp_excess * reciprocal(cv), flux.convergence(stage.mesh, at.level->per_depth),
            this->tendency[cell]);
  }
};

}  // namespace nijimi::atmosphere
