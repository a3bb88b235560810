#include "atmosphere/start.hpp"

#include "atmosphere/initial_air.hpp"
#include "parallel/loop.hpp"

namespace nijimi::atmosphere {
namespace {

template <class Real>
struct SetBase {
  Mesh<Real> mesh;
  BaseSampler sampler;
  Base<Real*> base;
  Cell first;  // whose lower faces have no column behind them, and are never used

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Offset cell = mesh.site(i, level, j).cell;
    const Offset column = mesh.column_at(i, j);
    const BaseAir air = sampler.at(column, level);
    base.mass[cell] = static_cast<Real>(air.density * sampler.jacobian(column));
    base.theta[cell] = static_cast<Real>(air.mixture.moist_theta());
    base.pressure[cell] = static_cast<Real>(air.pressure);
    const auto on_face = [&](int axis, bool has_behind) {
      const Offset behind = has_behind ? column - mesh.column_step(axis) : column;
      return static_cast<Real>(
          sampler.table.at(mean(sampler.height(column, level), sampler.height(behind, level)))
              .wind[axis]);
    };
    base.wind[0][cell] = on_face(0, i > first[0]);
    base.wind[1][cell] = on_face(1, j > first[2]);
    if (base.water[vapour] == nullptr) return;
    base.water[vapour][cell] = static_cast<Real>(air.mixture.vapour_part());
    base.water[cloud][cell] = static_cast<Real>(air.mixture.cloud_part());
  }
};

// ℓ² for Smagorinsky's eddies. Near rough ground, they are no larger than their height allows.
template <class Real>
struct SetMixingArea {
  Mesh<Real> mesh;
  BaseSampler sampler;
  double footprint, per_dimensions;  // of the axes along which the air can vary
  double roughness;                  // negative if the ground has no friction
  Real* area;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const auto [cell, column, own] = mesh.site(i, level, j);
    const double jacobian = sampler.jacobian(column);
    const double aloft =
        smagorinsky_constant * elementary::pow(footprint * jacobian * own->depth, per_dimensions);
    const double by_ground = von_karman * (jacobian * sampler.centres[level] + roughness);
    area[cell] = static_cast<Real>(
        1 / (1 / (aloft * aloft) + (roughness < 0 ? 0 : 1 / (by_ground * by_ground))));
  }
};

// The momenta hold the wind's change until the mass beside each face is known.
template <class Real>
struct SetAir {
  Mesh<Real> mesh;
  Base<const Real*> base;
  State<Real*> state;
  Box box;
  const InitialAir* all;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Offset cell = mesh.site(i, level, j).cell;
    const InitialAir& air = all[box.position({i, level, j})];
    const double mass = base.mass[cell];
    state.mass[cell] = static_cast<Real>(mass * air.denser);
    state.heat[cell] = static_cast<Real>(mass * base.theta[cell] * air.swelling);
    state.momentum[0][cell] = static_cast<Real>(air.wind_change[0]);
    state.momentum[1][cell] = static_cast<Real>(air.wind_change[1]);
    if (state.water[vapour] == nullptr) return;
    state.water[vapour][cell] = static_cast<Real>(mass * (1 + air.denser) * air.vapour_part);
    state.water[cloud][cell] = static_cast<Real>(mass * (1 + air.denser) * air.cloud_part);
  }
};

template <class Real>
struct SetMomentum {
  Stage<Real> stage;
  int axis;
  Real* momentum;
  Real openness;

  NIJIMI_INLINE void operator()(int i, int level, int j) const {
    const Offset cell = stage.mesh.site(i, level, j).cell;
    const Real* base = axis == 0 ? stage.base.wind[0] : stage.base.wind[1];
    momentum[cell] = openness * stage.mass_on_side(cell, axis) * (base[cell] + momentum[cell]);
  }
};

template <class Real>
void set_mixing_area(const Domain& domain, const BaseSampler& sampler, Storage<Real>& storage) {
  const AtmosphereCase& problem = domain.problem;
  double footprint = 1;
  int dimensions = 1;
  for (int axis = 0; axis < 2; ++axis) {
    if (problem.columns_along(axis) == 1) continue;
    footprint *= problem.spacing(axis);
    ++dimensions;
  }
  for_each_cell("nijimi::atmosphere::mixing_area", domain.stored(),
                SetMixingArea<Real>{storage.mesh, sampler, footprint, 1.0 / dimensions,
                                    problem.friction == Friction::slip ? -1 : problem.roughness,
                                    storage.mixing_area});
}

}  // namespace

template <class Real>
void set_start(const Domain& domain, const BaseProfile& profile, const BaseSampler& sampler,
               Storage<Real>& storage, Stepper<Real>& stepper) {
  const Mesh<Real>& mesh = storage.mesh;
  for_each_cell("nijimi::atmosphere::base", domain.stored(),
                SetBase<Real>{mesh, sampler, storage.base, domain.stored().lo});
  if (domain.problem.has_eddies) set_mixing_area(domain, sampler, storage);

  const Layout& layout = domain.local.layout;
  const auto faces = [&](int axis) {
    return axis >= domain.problem.grid.vertical()
               ? domain.block
               : layout.owned(static_cast<Place>(box_axis(axis)));
  };
  const int levels = domain.problem.levels();
  for (const Box& feet :
       slabs(Domain::lowest(faces(0).joined(faces(1))), cells_per_slab(domain.block) / levels)) {
    const Box columns = feet.with_range(1, 0, levels);
    const auto air =
        to_device("nijimi::atmosphere::initial", initial_air(domain, profile, columns));
    for_each_cell("nijimi::atmosphere::initial", columns,
                  SetAir<Real>{mesh, read_only(storage.base), storage.now, columns, air.data()});
    fence();
  }

  stepper.share_state();
  const auto set_momentum = [&](int axis, const Box& box, Real openness) {
    for_each_cell(
        "nijimi::atmosphere::initial", box,
        SetMomentum<Real>{storage.stage(storage.now), axis, storage.now.momentum[axis], openness});
  };
  for (int axis = 0; axis < 2; ++axis) set_momentum(axis, faces(axis), 1);
  for (const Side& side : domain.sides) {
    if (!side.is_open()) set_momentum(side.axis, domain.faces_on(side), 0);
  }
}

template void set_start(const Domain&, const BaseProfile&, const BaseSampler&, Storage<float>&,
                        Stepper<float>&);
template void set_start(const Domain&, const BaseProfile&, const BaseSampler&, Storage<double>&,
                        Stepper<double>&);

}  // namespace nijimi::atmosphere
