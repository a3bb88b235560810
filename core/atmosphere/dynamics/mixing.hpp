#pragma once

// Diffusion, ∇·(ρν∇φ′), of departures from the base state: along the levels, and up the columns.

#include "atmosphere/dynamics/advection.hpp"
#include "atmosphere/dynamics/state.hpp"
#include "base/order.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::atmosphere {

template <class Real>
struct Mixing {
  const Real* viscosity;  // Jρν
  Real for_wind, for_scalars;
};

// Down the gradient of change(cell), given Jρν on each face and one over the gaps in ζ.
template <class Real, class Change>
NIJIMI_INLINE OnFaces<Real> diffusive_fluxes(const Mesh<Real>& mesh, const Site<Real>& at,
                                             const OnFaces<Real>& viscosity, Real per_gap_below,
                                             Real per_gap_above, const Change& change) {
  const Real own = change(at.cell);
  const Real per_jacobian = mesh.ground.per_jacobian[at.column];
  const Real stretch = per_jacobian * per_jacobian;
  return {viscosity.west * mesh.per_spacing[0] * (change(at.cell - 1) - own),
          viscosity.east * mesh.per_spacing[0] * (own - change(at.cell + 1)),
          viscosity.south * mesh.per_spacing[1] * (change(at.cell - mesh.north) - own),
          viscosity.north * mesh.per_spacing[1] * (own - change(at.cell + mesh.north)),
          viscosity.bottom * stretch * per_gap_below * (change(at.cell - mesh.up) - own),
          viscosity.top * stretch * per_gap_above * (own - change(at.cell + mesh.up))};
}

// Of a quantity whose own places have the viscosity that viscosity_at(cell) gives.
template <class Real, class ViscosityAt>
NIJIMI_INLINE OnFaces<Real> face_viscosities(const Mesh<Real>& mesh, Count cell,
                                             const ViscosityAt& viscosity_at) {
  return on_faces(mesh, cell, [&](int axis, Count face) NIJIMI_INLINE_LAMBDA {
    return mean(viscosity_at(face), viscosity_at(face - (axis == 2 ? mesh.up : mesh.step(axis))));
  });
}

template <class Real>
NIJIMI_INLINE OnFaces<Real> scalar_mixing(const Mesh<Real>& mesh, const Site<Real>& at,
                                          const Mixing<Real>& mixing, const Real* value,
                                          const Real* base) {
  return diffusive_fluxes(mesh, at,
                          face_viscosities(mesh, at.cell,
                                           [&](Count cell) NIJIMI_INLINE_LAMBDA {
                                             return mixing.for_scalars * mixing.viscosity[cell];
                                           }),
                          at.level[0].per_gap, at.level[1].per_gap,
                          [&](Count cell)
                              NIJIMI_INLINE_LAMBDA { return value[cell] - base[cell]; });
}

template <class Real>
struct MixHeat {
  Stage<Real> stage;
  Mixing<Real> mixing;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = stage.mesh.site(i, level, j);
    tendency[at.cell] += scalar_mixing(stage.mesh, at, mixing, stage.air.theta, stage.base.theta)
                             .convergence(stage.mesh, at.level->per_depth);
  }
};

template <class Real, int Axis>
struct MixMomentum {
  Stage<Real> stage;
  Mixing<Real> mixing;
  Real* tendency;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const Level<Real>* own = at.level;
    auto viscosity = face_viscosities(mesh, at.cell, [&](Count cell) NIJIMI_INLINE_LAMBDA {
      return mean_behind(mixing.viscosity, cell, Axis == 2 ? mesh.up : mesh.step(Axis));
    });
    Real gain = 0;
    if constexpr (Axis == 2) {
      viscosity.bottom = mixing.viscosity[at.cell - mesh.up];
      viscosity.top = mixing.viscosity[at.cell];
      gain =
          diffusive_fluxes(mesh, at, viscosity, own[-1].per_depth, own[0].per_depth,
                           [&](Count cell) NIJIMI_INLINE_LAMBDA { return stage.air.wind[2][cell]; })
              .convergence(mesh, own->per_gap);
    } else {
      gain = diffusive_fluxes(mesh, at, viscosity, own[0].per_gap, own[1].per_gap,
                              [&](Count cell)
                                  NIJIMI_INLINE_LAMBDA { return stage.wind_change(cell, Axis); })
                 .convergence(mesh, own->per_depth);
    }
    tendency[at.cell] = std::fma(mixing.for_wind, gain, tendency[at.cell]);
  }
};

// Mixing's own factors then hold ν.
template <class Real>
struct ConstantViscosity {
  Stage<Real> stage;
  Real* viscosity;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Count cell = stage.mesh.site(i, level, j).cell;
    viscosity[cell] = stage.mass(cell);
  }
};

inline constexpr double smagorinsky_constant = 0.18;
inline constexpr double eddy_prandtl_number = 1.0 / 3;

// ν = ℓ² √(|S|² − N²/Pr): Smagorinsky's, with Lilly's allowance for stable air.
template <class Real>
struct EddyViscosity {
  Stage<Real> stage;
  const Real* mixing_area;  // ℓ²
  Real* viscosity;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Mesh<Real>& mesh = stage.mesh;
    const Site<Real> at = mesh.site(i, level, j);
    const Count cell = at.cell;
    const Real per_jacobian = mesh.ground.per_jacobian[at.column];
    const Real per_faces = at.level[0].is_aloft * at.level[1].is_aloft > 0 ? Real{0.5} : Real{1};
    // ∂/∂ζ and ∂/∂x or ∂/∂y at fixed height, of value(cell), which is at centres.
    const auto upwards = [&](const auto& value) NIJIMI_INLINE_LAMBDA {
      return per_faces * ((value(cell) - value(cell - mesh.up)) * at.level[0].per_gap +
                          (value(cell + mesh.up) - value(cell)) * at.level[1].per_gap);
    };
    const auto levelled = [&](Real along, Real rise, int axis) NIJIMI_INLINE_LAMBDA {
      return along * mesh.per_spacing[axis] -
             mesh.ground.tilt[axis][at.column] * at.level->decay * rise;
    };
    const auto across = [&](const auto& value, Real rise, int axis) NIJIMI_INLINE_LAMBDA {
      const Count step = mesh.step(axis);
      return levelled(Real{0.5} * (value(cell + step) - value(cell - step)), rise, axis);
    };
    const auto& wind = stage.air.wind;
    const auto u = [&](Count n) NIJIMI_INLINE_LAMBDA { return mean_behind(wind[0], n, -1); };
    const auto v = [&](Count n)
                       NIJIMI_INLINE_LAMBDA { return mean_behind(wind[1], n, -mesh.north); };
    const auto w = [&](Count n) NIJIMI_INLINE_LAMBDA { return mean_behind(wind[2], n, -mesh.up); };
    const auto theta = [&](Count n) NIJIMI_INLINE_LAMBDA { return stage.air.theta[n]; };

    const Real u_rise = upwards(u);
    const Real v_rise = upwards(v);
    const Real w_rise = (wind[2][cell + mesh.up] - wind[2][cell]) * at.level->per_depth;
    const Real xx = levelled(wind[0][cell + 1] - wind[0][cell], u_rise, 0);
    const Real yy = levelled(wind[1][cell + mesh.north] - wind[1][cell], v_rise, 1);
    const Real zz = w_rise * per_jacobian;
    const Real xy = across(u, u_rise, 1) + across(v, v_rise, 0);
    const Real xz = u_rise * per_jacobian + across(w, w_rise, 0);
    const Real yz = v_rise * per_jacobian + across(w, w_rise, 1);
    const Real shear = 2 * (xx * xx + yy * yy + zz * zz) + xy * xy + (xz * xz + yz * yz);
    const Real stability = mesh.gravity * upwards(theta) * per_jacobian * reciprocal(theta(cell));
    const Real excess = shear - Real(1 / eddy_prandtl_number) * stability;
    viscosity[cell] =
        stage.mass(cell) * mixing_area[cell] * square_root(excess > Real(1e-20) ? excess : Real{0});
  }
};

}  // namespace nijimi::atmosphere
