#pragma once

// Upwind-biased fluxes of fifth order, after Wicker and Skamarock (2002).

#include "atmosphere/dynamics/mesh.hpp"

namespace nijimi::atmosphere {

// Through the face between value[-step] and value[0].
template <class Real>
NIJIMI_INLINE Real advected(Real mass_flux, const Real* value, Count step,
                            const FaceWeights<Real>& weights) {
  using std::fma;
  const Real centred = fma(weights.centred[0], value[0] + value[-step],
                           fma(weights.centred[1], value[step] + value[-2 * step],
                               weights.centred[2] * (value[2 * step] + value[-3 * step])));
  const Real lean = fma(weights.upwind[0], value[0] - value[-step],
                        fma(weights.upwind[1], value[step] - value[-2 * step],
                            weights.upwind[2] * (value[2 * step] - value[-3 * step])));
  return fma(mass_flux, centred, -std::abs(mass_flux) * lean);
}

// Something on each face of a cell: along x, along y and upwards, the lower face first.
template <class Real>
struct OnFaces {
  Real west, east, south, north, bottom, top;

  // Of fluxes, per unit of volume.
  NIJIMI_INLINE Real convergence(const Mesh<Real>& mesh, Real per_depth) const {
    return std::fma(west - east, mesh.per_spacing[0],
                    std::fma(south - north, mesh.per_spacing[1], (bottom - top) * per_depth));
  }
};

// From at(axis, cell), which gives it on a cell's lower face, where axis 2 is upwards.
template <class Real, class At>
NIJIMI_INLINE OnFaces<Real> on_faces(const Mesh<Real>& mesh, Count cell, const At& at) {
  return {at(0, cell), at(0, cell + 1),      at(1, cell), at(1, cell + mesh.north),
          at(2, cell), at(2, cell + mesh.up)};
}

template <class Real>
NIJIMI_INLINE OnFaces<Real> advective_fluxes(
    const Mesh<Real>& mesh, const OnFaces<Real>& mass_flux, const Real* value,
    const FaceWeights<Real>& at_bottom, const FaceWeights<Real>& at_top,
    const FaceWeights<Real>& at_sides = FaceWeights<Real>::with_room(stencil_reach)) {
  return {advected(mass_flux.west, value, 1, at_sides),
          advected(mass_flux.east, value + 1, 1, at_sides),
          advected(mass_flux.south, value, mesh.north, at_sides),
          advected(mass_flux.north, value + mesh.north, mesh.north, at_sides),
          advected(mass_flux.bottom, value, mesh.up, at_bottom),
          advected(mass_flux.top, value + mesh.up, mesh.up, at_top)};
}

}  // namespace nijimi::atmosphere
