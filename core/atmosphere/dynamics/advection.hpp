#pragma once

// Upwind-biased fluxes of fifth order, after Wicker and Skamarock (2002).

#include "atmosphere/dynamics/mesh.hpp"

namespace nijimi::atmosphere {

// Through the face between value(-1) and value(0).
template <class Real, class ValueAt>
NIJIMI_INLINE Real advected(Real mass_flux, const FaceWeights<Real>& weights,
                            const ValueAt& value) {
  using std::fma;
  const Real centred = fma(
      weights.centred[0], value(0) + value(-1),
      fma(weights.centred[1], value(1) + value(-2), weights.centred[2] * (value(2) + value(-3))));
  const Real lean =
      fma(weights.upwind[0], value(0) - value(-1),
          fma(weights.upwind[1], value(1) - value(-2), weights.upwind[2] * (value(2) - value(-3))));
  return fma(mass_flux, centred, -std::abs(mass_flux) * lean);
}

template <class Real>
NIJIMI_INLINE Real advected(Real mass_flux, const Real* value, Offset step,
                            const FaceWeights<Real>& weights) {
  return advected(mass_flux, weights, [=](int n) NIJIMI_INLINE_LAMBDA { return value[n * step]; });
}

// For a value at the height of a cell's centre, on its lower face along an axis.
template <int Axis, class Real>
NIJIMI_INLINE FaceWeights<Real> face_weights(const Site<Real>& at) {
  if constexpr (Axis == 2)
    return at.level->at_face;
  else
    return FaceWeights<Real>::with_room(stencil_reach);
}

}  // namespace nijimi::atmosphere
