#pragma once

// Water moves with the mean of the mass fluxes that moved the air, so an even mixture stays even.
// In a step's last stage, each cell's outflows are scaled to what it had, after Skamarock and
// Weisman (2009), so none goes negative and none is made.

#include "atmosphere/dynamics/mixing.hpp"

namespace nijimi::atmosphere {

// Of one species through one stage.
template <class Real, bool Mixes>
struct WaterFluxes {
  Mesh<Real> mesh;
  std::array<const Real*, 3> mass_flux;
  const Real* part;  // q
  const Real* base_part;
  Mixing<Real> mixing;
  const Real* at_start;
  Real length;

  NIJIMI_INLINE OnFaces<Real> wanted(const Site<Real>& at) const {
    const auto carrier = on_faces(mesh, at.cell, [&](int axis, Count cell) NIJIMI_INLINE_LAMBDA {
      return mass_flux[axis][cell];
    });
    const OnFaces<Real> flux =
        advective_fluxes(mesh, carrier, part + at.cell, at.level[0].at_face, at.level[1].at_face);
    if constexpr (Mixes) {
      const OnFaces<Real> more = scalar_mixing(mesh, at, mixing, part, base_part);
      return {flux.west + more.west,   flux.east + more.east,     flux.south + more.south,
              flux.north + more.north, flux.bottom + more.bottom, flux.top + more.top};
    } else {
      return {flux.west, flux.east, flux.south, flux.north, flux.bottom, flux.top};
    }
  }

  // Each is scaled by the allowance of the cell that it leaves.
  NIJIMI_INLINE OnFaces<Real> allowed(const Site<Real>& at, const Real* allowances) const {
    const Real* own = allowances + at.cell;
    const auto scaled = [](Real flux, Real behind, Real ahead)
                            NIJIMI_INLINE_LAMBDA { return flux * (flux > 0 ? behind : ahead); };
    const OnFaces<Real> flux = wanted(at);
    return {
        scaled(flux.west, own[-1], own[0]),           scaled(flux.east, own[0], own[1]),
        scaled(flux.south, own[-mesh.north], own[0]), scaled(flux.north, own[0], own[mesh.north]),
        scaled(flux.bottom, own[-mesh.up], own[0]),   scaled(flux.top, own[0], own[mesh.up])};
  }

  NIJIMI_INLINE Real after(const Site<Real>& at, const OnFaces<Real>& flux) const {
    return std::fma(length, flux.convergence(mesh, at.level->per_depth), at_start[at.cell]);
  }
};

template <class Real, bool Mixes>
struct MoveWater {
  WaterFluxes<Real, Mixes> fluxes;
  Real* water;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = fluxes.mesh.site(i, level, j);
    water[at.cell] = fluxes.after(at, fluxes.wanted(at));
  }
};

// The part of its outflows that a cell can afford.
template <class Real, bool Mixes>
struct FindAllowance {
  WaterFluxes<Real, Mixes> fluxes;
  Real* allowance;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = fluxes.mesh.site(i, level, j);
    const OnFaces<Real> flux = fluxes.wanted(at);
    // Twice the flux, if it is outward.
    const auto upper = [](Real value) NIJIMI_INLINE_LAMBDA { return value + std::abs(value); };
    const auto lower = [](Real value) NIJIMI_INLINE_LAMBDA { return value - std::abs(value); };
    const OnFaces<Real> outward{lower(flux.west),  upper(flux.east),   lower(flux.south),
                                upper(flux.north), lower(flux.bottom), upper(flux.top)};
    const Real loss =
        Real{-0.5} * fluxes.length * outward.convergence(fluxes.mesh, at.level->per_depth);
    const Real part = fluxes.at_start[at.cell] * reciprocal(loss + Real(1e-30));
    allowance[at.cell] = part < 1 ? part : 1;
  }
};

template <class Real, bool Mixes>
struct MoveAllowedWater {
  WaterFluxes<Real, Mixes> fluxes;
  const Real* allowance;
  Real* water;

  // What is cut off is round-off, or a trace that would only spread subnormal numbers.
  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = fluxes.mesh.site(i, level, j);
    const Real left = fluxes.after(at, fluxes.allowed(at, allowance));
    water[at.cell] = left < Real(1e-25) ? 0 : left;
  }
};

}  // namespace nijimi::atmosphere
