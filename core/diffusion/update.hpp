#pragma once

// The other forms of one explicit step of one cell, beside reference.hpp's. Every schedule and back
// end calls these, and they fix the order of operations, which is why all give the same bits.

#include <array>
#include <cmath>

#include "diffusion/reference.hpp"

namespace nijimi::diffusion {

template <class Real>
constexpr Real value_across(const Neighbourhood<Real>& u, int side) {
  if (side < 2) return side == 0 ? u.west : u.east;
  if (side < 4) return side == 2 ? u.south : u.north;
  return side == 4 ? u.below : u.above;
}

// One material, differing by axis:  v = u + α (W + E + ry (S + N) + rz (B + A) − 2 (1 + ry + rz)
// u).
template <class Number, int Dimensions>
struct AnisotropicUpdate {
  using Real = Number;
  static constexpr int dimensions = Dimensions;
  Real alpha;
  std::array<Real, 3> ratio;  // of each axis's conductance to that along x
  Real centre_weight;

  // The ratios are rounded so that their sum is exact, or each step would make or lose heat.
  void set_ratios(const Point& conductances) {
    const double total = (conductances[0] + conductances[1] + conductances[2]) / conductances[0];
    const auto coarse = static_cast<Real>(std::exp2(std::ceil(std::log2(total))));
    for (int axis = 0; axis < 3; ++axis)
      ratio[axis] = (static_cast<Real>(conductances[axis] / conductances[0]) + coarse) - coarse;
    centre_weight = -2 * (ratio[0] + ratio[1] + ratio[2]);
  }

  template <class Values = Real>
  KOKKOS_FORCEINLINE_FUNCTION Values operator()(const Neighbourhood<Values>& u) const {
    return fma(alpha, laplacian(u), u.centre);
  }

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION Values laplacian(const Neighbourhood<Values>& u) const {
    Values around = u.west + u.east;
    if constexpr (Dimensions > 1) around = fma(ratio[1], u.south + u.north, around);
    if constexpr (Dimensions > 2) around = fma(ratio[2], u.below + u.above, around);
    return fma(centre_weight, u.centre, around);
  }
};

// Either of those, with a constant source.
template <class Plain>
struct HeatedUpdate : Plain {
  typename Plain::Real source;  // over the conductance along x

  template <class Values = typename Plain::Real>
  KOKKOS_FORCEINLINE_FUNCTION Values operator()(const Neighbourhood<Values>& u) const {
    return fma(this->alpha, this->laplacian(u) + source, u.centre);
  }
};

// What a cell gains across one side, added to what it has. Each difference runs up its axis, so a
// schedule that holds both cells takes it once.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real add_gain(int side, Real conductance, Real u, Real beyond,
                                          Real gain) {
  return side % 2 == 0 ? fma(-conductance, u - beyond, gain) : fma(conductance, beyond - u, gain);
}

// Any materials: a cell gains heat at the rate  s + Σ g (neighbour − u),  g being conductances.
// A schedule may take just the first few sides, and add the rest when it has their values.
template <int Dimensions, int Sides = 2 * Dimensions, class Real>
KOKKOS_FORCEINLINE_FUNCTION Real net_gain(const Neighbourhood<Real>& u,
                                          const std::array<Real, 2 * Dimensions>& g, Real source) {
  if constexpr (Sides == 0) {
    return source;
  } else {
    return add_gain(Sides - 1, g[Sides - 1], u.centre, value_across(u, Sides - 1),
                    net_gain<Dimensions, Sides - 1>(u, g, source));
  }
}

// The neighbourhood of the value at `u`, in an array with the strides given.
template <int Dimensions, class Real>
KOKKOS_FORCEINLINE_FUNCTION Neighbourhood<Real> neighbourhood(const Real* u,
                                                              const std::array<Count, 3>& stride) {
  const Count y = Dimensions > 1 ? stride[1] : 0;
  const Count z = Dimensions > 2 ? stride[2] : 0;
  return {u[0], u[-1], u[1], u[-y], u[y], u[-z], u[z]};
}

}  // namespace nijimi::diffusion
