#pragma once

// Water moves with the mean of the mass fluxes that moved the air, so an even mixture stays even.
// In a step's last stage, each cell's outflows are scaled to what it had, after Skamarock and
// Weisman (2009), so none goes negative and none is made.

#include "atmosphere/dynamics/advection.hpp"
#include "atmosphere/dynamics/mixing.hpp"

namespace nijimi::atmosphere {

// Of one species through one stage.
template <class Real, bool Mixes>
struct WaterFlux {
  Mesh<Real> grid;
  std::array<const Real*, 3> mass_flux;
  const Real* part;  // q
  const Real* base_part;
  Mixing<Real> mixing;
  const Real* at_start;
  Real length;

  NIJIMI_INLINE const Mesh<Real>& mesh() const { return grid; }

  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    Real flux =
        advected(mass_flux[Axis][at.cell], part + at.cell, grid.step(Axis), face_weights<Axis>(at));
    if constexpr (Mixes)
      flux += diffusive_flux<Axis, at_centres>(grid, at, mixing, part, base_part);
    return flux;
  }

  NIJIMI_INLINE Real after(const Site<Real>& at, const OnFaces<Real>& flux) const {
    return std::fma(length, flux.convergence(grid, at.level->per_depth), at_start[at.cell]);
  }
};

template <class Real, bool Mixes>
struct MoveWater : WaterFlux<Real, Mixes> {
  Real* water;

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    water[at.cell] = this->after(at, flux);
  }
};

// The part of its outflows that a cell can afford.
template <class Real, bool Mixes>
struct FindAllowance : WaterFlux<Real, Mixes> {
  Real* allowance;

  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    // Twice the flux, if it is outward.
    const auto upper = [](Real value) NIJIMI_INLINE_LAMBDA { return value + std::abs(value); };
    const auto lower = [](Real value) NIJIMI_INLINE_LAMBDA { return value - std::abs(value); };
    const OnFaces<Real> outward{lower(flux.west),  upper(flux.east),   lower(flux.south),
                                upper(flux.north), lower(flux.bottom), upper(flux.top)};
    const Real loss =
        Real{-0.5} * this->length * outward.convergence(this->grid, at.level->per_depth);
    const Real part = this->at_start[at.cell] * reciprocal(loss + Real(1e-30));
    allowance[at.cell] = part < 1 ? part : 1;
  }
};

template <class Real, bool Mixes>
struct MoveAllowedWater : WaterFlux<Real, Mixes> {
  const Real* allowance;
  Real* water;

  template <int Axis>
  NIJIMI_INLINE Real flux(const Site<Real>& at) const {
    const Real wanted = WaterFlux<Real, Mixes>::template flux<Axis>(at);
    const Real behind = allowance[at.cell - this->grid.step(Axis)];
    const Real ahead = allowance[at.cell];
    return wanted * (wanted > 0 ? behind : ahead);
  }

  // What is cut off is round-off, or a trace that would only spread subnormal numbers.
  NIJIMI_INLINE void apply(const Site<Real>& at, const OnFaces<Real>& flux) const {
    const Real left = this->after(at, flux);
    water[at.cell] = left < Real(1e-25) ? 0 : left;
  }
};

}  // namespace nijimi::atmosphere
