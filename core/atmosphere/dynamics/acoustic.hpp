#pragma once

// A substep for sound and buoyancy, after Klemp, Skamarock and Dudhia (2007): forward-backward
// along the levels, and implicit up each column. It advances whole momenta and not their changes
// since the stage began, so it needs neither that state nor a slow term for mass.

#include "atmosphere/dynamics/advection.hpp"
#include "atmosphere/dynamics/metric_terms.hpp"
#include "atmosphere/dynamics/state.hpp"
#include "parallel/column_solve.hpp"

namespace nijimi::atmosphere {

// The new values' share in the vertical forces. Mass moves with the new w alone, as with the new u:
// a share of the old w there makes eddies grow in any wind.
inline constexpr double off_centring = 0.55;
inline constexpr double divergence_damping = 0.2;

// The mass fluxes' mean over a stage's substeps, which carries the water.
template <class Real>
struct MeanFluxes {
  std::array<Real*, 3> flux;
  Real share;  // of one substep
  // In the first substep 0, with arrays that it reads anyway; then 1, with `flux`.
  Real so_far;
  std::array<const Real*, 3> earlier;

  NIJIMI_INLINE Real with(int axis, Offset cell, Real more) const {
    return std::fma(share, more, so_far * earlier[axis][cell]);
  }
};

template <class Real>
struct Substep {
  Mesh<Real> mesh;
  State<const Real*> from;
  State<Real*> to;  // which may be the same
  Tendencies<const Real*> slow;
  const Real* theta;
  const Real* stiffness;
  Real* pressure;  // stiffness × heat, taken a little ahead in time to damp divergence
  Real length;
  MeanFluxes<Real> means;
};

template <class Real, bool TakesMeans>
struct HorizontalSubstep : Substep<Real> {
  template <int Axis>
  NIJIMI_INLINE Real pushed(const Site<Real>& at) const {
    const Real force = this->slow.momentum[Axis][at.cell] +
                       pressure_force<Axis, Real>(this->mesh, at, this->pressure);
    return std::fma(this->length, force, this->from.momentum[Axis][at.cell]);
  }

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Site<Real> at = this->mesh.site(i, level, j);
    const Real eastward = pushed<0>(at);
    const Real northward = pushed<1>(at);
    if constexpr (TakesMeans) {
      const Real mean_east = this->means.with(0, at.cell, eastward);
      const Real mean_north = this->means.with(1, at.cell, northward);
      this->means.flux[0][at.cell] = mean_east;
      this->means.flux[1][at.cell] = mean_north;
    }
    this->to.momentum[0][at.cell] = eastward;
    this->to.momentum[1][at.cell] = northward;
  }
};

// A cell's new mass and heat are what all else leaves it, less what the new Jρw on its two faces
// takes. Its pressure and weight, which act on those faces, are therefore linear in them.
template <class Number, bool TakesMeans>
struct VerticalSubstep : Substep<Number> {
  using Real = Number;
  enum { known_mass, known_heat, known_omega };
  static constexpr int kept = TakesMeans ? 3 : 2;
  static constexpr Real implicit = off_centring;

  NIJIMI_INLINE ColumnElement<Real, kept> element(int i, int level, int j) const {
    using std::fma;
    const auto& [mesh, from, to, slow, thetas, stiffnesses, pressure, length, means] =
        static_cast<const Substep<Real>&>(*this);
    const auto [cell, column, own] = mesh.site(i, level, j);
    const Level<Real>& above = own[1];
    const std::array<const Real*, 3> moved{to.momentum[0], to.momentum[1], nullptr};
    const Real per_jacobian = mesh.ground.per_jacobian[column];

    const Real up_slope = flux_up_slope(mesh, moved, cell, column);
    const OnFaces<Real> flux{
        moved[0][cell],
        moved[0][cell + 1],
        moved[1][cell],
        moved[1][cell + mesh.north],
        flux_across(*own, Real{0}, flux_up_slope(mesh, moved, cell - mesh.up, column), up_slope),
        flux_across(above, Real{0}, up_slope, flux_up_slope(mesh, moved, cell + mesh.up, column))};
    const Real* theta = thetas + cell;
    const Real bottom_theta = mean(theta[0], theta[-mesh.up]);
    const Real top_theta = mean(theta[0], theta[mesh.up]);
    const OnFaces<Real> heat_flux{flux.west * mean(theta[0], theta[-1]),
                                  flux.east * mean(theta[0], theta[1]),
                                  flux.south * mean(theta[0], theta[-mesh.north]),
                                  flux.north * mean(theta[0], theta[mesh.north]),
                                  flux.bottom * bottom_theta,
                                  flux.top * top_theta};
    const Real mass_gain = length * flux.convergence(mesh, own->per_depth);
    const Real heat_gain = length * (slow.heat[cell] + heat_flux.convergence(mesh, own->per_depth));

    // Off-centred, and each as the impulse that it gives a face.
    const Real stiffness = length * stiffnesses[cell];
    const Real push = stiffness * fma(implicit, heat_gain, from.heat[cell]);
    const Real mass = fma(implicit, mass_gain, from.mass[cell]);
    const Real response = implicit * length * own->per_depth * per_jacobian;
    const Real bottom_push = stiffness * bottom_theta;
    const Real top_push = stiffness * top_theta;
    const Real bottom_weight = length * mesh.gravity * own->is_aloft * (1 - own->lower_share);
    const Real top_weight = length * mesh.gravity * above.lower_share;
    const Real start = own->is_aloft * fma(length, slow.momentum[2][cell], from.momentum[2][cell]);

    ColumnElement<Real, kept> element{{fma(response, fma(own->per_gap, bottom_push, bottom_weight),
                                           fma(length, own->absorption, Real{1})),
                                       -response * fma(own->per_gap, top_push, bottom_weight),
                                       start - fma(own->per_gap, push, bottom_weight * mass)},
                                      {response * fma(above.per_gap, top_push, -top_weight),
                                       -response * fma(above.per_gap, bottom_push, -top_weight),
                                       fma(above.per_gap, push, -top_weight * mass)},
                                      {from.mass[cell] + mass_gain, from.heat[cell] + heat_gain}};
    if constexpr (TakesMeans) element.kept[known_omega] = flux.bottom;
    return element;
  }

  NIJIMI_INLINE void finish(int i, int level, int j, const std::array<Real, kept>& known,
                            Real bottom, Real top) const {
    using std::fma;
    const auto& [mesh, from, to, slow, thetas, stiffnesses, pressure, length, means] =
        static_cast<const Substep<Real>&>(*this);
    const auto [cell, column, own] = mesh.site(i, level, j);
    const Real per_jacobian = mesh.ground.per_jacobian[column];
    const Real gain = length * own->per_depth * per_jacobian;
    const Real* theta = thetas + cell;
    const Real heat = fma(
        gain, fma(bottom, mean(theta[0], theta[-mesh.up]), -top * mean(theta[0], theta[mesh.up])),
        known[known_heat]);
    const Real ahead =
        stiffnesses[cell] * fma(Real(divergence_damping), heat - from.heat[cell], heat);
    if constexpr (TakesMeans)
      means.flux[2][cell] = means.with(2, cell, fma(per_jacobian, bottom, known[known_omega]));
    pressure[cell] = ahead;
    to.heat[cell] = heat;
    to.mass[cell] = fma(gain, bottom - top, known[known_mass]);
    to.momentum[2][cell] = bottom;
  }
};

}  // namespace nijimi::atmosphere
