#pragma once

// Diffusion, ∇·(ρν∇φ′), of departures from the base state: along the levels, and up the columns.

#include "atmosphere/dynamics/state.hpp"
#include "base/order.hpp"
#include "parallel/quick_math.hpp"

namespace nijimi::atmosphere {

template <class Real>
struct Mixing {
  const Real* viscosity;  // Jρν
  Real for_wind, for_scalars;
  // Of the base state's vertical gradients: 1, or 0 if they are mixed too.
  Real wind_spared, scalars_spared;
};

inline constexpr int at_centres = -1;

// Through a lower face along Axis, of a quantity whose values lie on the faces along Home, or at
// centres. Only w has no base state.
template <int Axis, int Home, class Real>
NIJIMI_INLINE Real diffusive_flux(const Mesh<Real>& mesh, const Site<Real>& at,
                                  const Mixing<Real>& mixing, const Real* value,
                                  const Real* base = nullptr) {
  const Offset behind = at.cell - mesh.step(Axis);
  Real viscosity = 0;
  if constexpr (Home == at_centres) {
    viscosity = mixing.for_scalars * mean_behind(mixing.viscosity, at.cell, mesh.step(Axis));
  } else if constexpr (Home == Axis) {
    viscosity = mixing.for_wind * mixing.viscosity[behind];
  } else {
    viscosity = mixing.for_wind * mean(mean_behind(mixing.viscosity, at.cell, mesh.step(Home)),
                                       mean_behind(mixing.viscosity, behind, mesh.step(Home)));
  }
  if constexpr (Axis == 2) {
    const Real* per_jacobian = mesh.ground.per_jacobian + at.column;
    viscosity *= per_jacobian[0] * per_jacobian[Home == at_centres ? 0 : -mesh.column_step(Home)] *
                 (Home == 2 ? at.level[-1].per_depth : at.level->per_gap);
  } else {
    viscosity *= mesh.per_spacing[Axis];
  }
  if constexpr (Home == 2)
    return viscosity * (value[behind] - value[at.cell]);
  else
    return viscosity * std::fma(Axis != 2            ? Real{1}
                                : Home == at_centres ? mixing.scalars_spared
                                                     : mixing.wind_spared,
                                base[at.cell] - base[behind], value[behind] - value[at.cell]);
}

// Mixing's own factors then hold ν.
template <class Real>
struct ConstantViscosity {
  Stage<Real> stage;
  Real* viscosity;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Offset cell = stage.mesh.site(i, level, j).cell;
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
    const Offset cell = at.cell;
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
      const Offset step = mesh.step(axis);
      return levelled(Real{0.5} * (value(cell + step) - value(cell - step)), rise, axis);
    };
    const auto& wind = stage.air.wind;
    const auto u = [&](Offset n) NIJIMI_INLINE_LAMBDA { return mean_behind(wind[0], n, -1); };
    const auto v = [&](Offset n)
                       NIJIMI_INLINE_LAMBDA { return mean_behind(wind[1], n, -mesh.north); };
    const auto w = [&](Offset n) NIJIMI_INLINE_LAMBDA { return mean_behind(wind[2], n, -mesh.up); };
    const auto theta = [&](Offset n) NIJIMI_INLINE_LAMBDA { return stage.air.theta[n]; };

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
