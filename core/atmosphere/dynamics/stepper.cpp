#include "atmosphere/dynamics/stepper.hpp"

#include "atmosphere/dynamics/acoustic.hpp"
#include "atmosphere/dynamics/cfl_limit.hpp"
#include "atmosphere/dynamics/diagnosis.hpp"
#include "atmosphere/dynamics/flux_loop.hpp"
#include "atmosphere/dynamics/sides.hpp"
#include "atmosphere/dynamics/tendencies.hpp"
#include "atmosphere/moisture/physics.hpp"

namespace nijimi::atmosphere {
namespace {

static_assert(AtmosphereCase::most_levels <= most_column_levels);

template <class Real>
struct FindStrictest {
  Mesh<Real> mesh;
  Box whole;
  const Real* rate;

  NIJIMI_INLINE void operator()(int i, int level, int j, Lowest& lowest) const {
    const double own = -rate[mesh.site(i, level, j).cell];
    if (!(own > lowest.value)) lowest.add(own, whole.position({i, level, j}));
  }
};

template <class Real>
GroundFriction<Real> friction_of(const AtmosphereCase& problem, const Storage<Real>& storage,
                                 const Stage<Real>& stage) {
  return {stage, storage.mixing, problem.friction == Friction::no_slip, storage.slow};
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(const Domain& domain, Storage<Real>& storage)
    : domain_(domain),
      case_(domain.problem),
      storage_(storage),
      wide_(domain.local, Domain::halo_shape),
      narrow_(domain.local, {1, false, 0}),
      transport_(domain, storage, narrow_) {}

template <class Real>
void Stepper<Real>::step(double seconds) {
  for (const int parts : {3, 2, 1}) {
    if (parts < 3) refresh(storage_.next);
    find_slow_terms(storage_.stage(parts < 3 ? storage_.next : storage_.now));
    const bool takes_means = parts == 1 ? case_.needs_mean_fluxes() : case_.air.is_moist();
    if (takes_means)
      take_substeps<true>(substeps_per_step / parts, seconds / substeps_per_step);
    else
      take_substeps<false>(substeps_per_step / parts, seconds / substeps_per_step);
    if (takes_means) transport_.carry(seconds / parts, parts == 1);
  }
  std::swap(storage_.now, storage_.next);
  if (case_.air.is_moist()) apply_physics(domain_, storage_, seconds);
  refresh();
}

// Those beyond y's sides come second, and take in those beyond x's.
template <class Real>
void Stepper<Real>::fill_ghosts(const State<Real*>& state) const {
  Box known = domain_.block;
  for (const Side& side : domain_.sides) known = known.joined(domain_.faces_on(side));
  for (const Side& side : domain_.sides) {
    const int first = side.outward < 0 ? -halo_width : side.cells;
    const Box ghosts = known.with_range(box_axis(side.axis), first, first + halo_width);
    for_each_cell("nijimi::atmosphere::ghosts", ghosts,
                  FillGhosts<Real>{storage_.mesh, read_only(storage_.base), state, side,
                                   case_.air.is_moist() ? species_count : 0});
    known = known.joined(ghosts);
  }
}

template <class Real>
std::vector<Real*> Stepper<Real>::arrays_of(const State<Real*>& state) const {
  std::vector<Real*> arrays{state.mass, state.heat};
  std::ranges::copy(state.momentum, std::back_inserter(arrays));
  if (case_.air.is_moist()) std::ranges::copy(state.water, std::back_inserter(arrays));
  return arrays;
}

template <class Real>
void Stepper<Real>::share_state() {
  fill_ghosts(storage_.now);
  wide_.fill(arrays_of(storage_.now));
}

template <class Real>
void Stepper<Real>::refresh(const State<Real*>& state) {
  const Stage<Real> stage = storage_.stage(state);
  const DiagnoseAir<Real> air{stage.mesh,   stage.base,        stage.state,
                              storage_.air, storage_.now.heat, storage_.fast_pressure};
  const DiagnoseWater<Real> water{stage.mesh, stage.base, stage.state, storage_.air.water};
  fill_ghosts(state);
  wide_.fill_during(arrays_of(state), [&](const Box& part) {
    const AlignedBox box{domain_.reaching(part, stencil_reach, stencil_reach), part.lo[0]};
    if (case_.air.is_moist())
      for_each_cell_fused("nijimi::atmosphere::diagnose", box, air, water);
    else
      for_each_cell_fused("nijimi::atmosphere::diagnose", box, air);
  });

  const char* label = "nijimi::atmosphere::viscosity";
  const AlignedBox box{domain_.reaching(domain_.block, 1, 1), domain_.block.lo[0]};
  if (case_.has_eddies)
    for_each_cell_fused(label, box,
                        EddyViscosity<Real>{stage, storage_.mixing_area, storage_.viscosity});
  else if (case_.mixes())
    for_each_cell_fused(label, box, ConstantViscosity<Real>{stage, storage_.viscosity});
}

template <class Real>
template <bool Mixes>
void Stepper<Real>::find_transport(const Stage<Real>& stage) const {
  const Tendencies<Real*>& slow = storage_.slow;
  const auto term = [&](Real* tendency) {
    return SlowTerm<Real>{stage, storage_.mixing, tendency};
  };
  const auto with = [&](const auto&... more) {
    for_each_balance<Real>("nijimi::atmosphere::tendencies", domain_.block,
                           HorizontalTendency<Real, 0, Mixes>{term(slow.momentum[0])},
                           HorizontalTendency<Real, 1, Mixes>{term(slow.momentum[1])},
                           VerticalTendency<Real, Mixes>{term(slow.momentum[2])},
                           HeatTendency<Real, Mixes>{term(slow.heat)}, more...);
  };
  if (case_.air.is_moist())
    with(MoistExpansion<Real>{term(slow.heat)});
  else
    with();
}

template <class Real>
void Stepper<Real>::find_slow_terms(const Stage<Real>& stage) const {
  const Box& block = domain_.block;
  const Tendencies<Real*>& slow = storage_.slow;
  if (case_.mixes())
    find_transport<true>(stage);
  else
    find_transport<false>(stage);
  if (case_.coriolis != 0 || case_.sponge.rate > 0) {
    for_each_cell_fused("nijimi::atmosphere::forcing", block,
                        TurnAndRelax<Real>{stage, slow, static_cast<Real>(case_.coriolis)});
  }
  if (case_.friction != Friction::slip)
    for_each_cell("nijimi::atmosphere::friction", Domain::lowest(block),
                  friction_of(case_, storage_, stage));
  for (const Side& side : domain_.sides) {
    if (!side.is_open() && side.outward > 0) continue;  // nothing else writes that face's
    for_each_cell("nijimi::atmosphere::sides", Domain::lowest(domain_.faces_on(side)),
                  SideTendency<Real>{stage, side, case_.levels(), slow.momentum[side.axis]});
  }
}

// A block moves its upper faces too, as its neighbours do, so that only the pressure has to travel.
template <class Real>
template <bool TakesMeans>
void Stepper<Real>::take_substeps(int count, double seconds) {
  const Tendencies<Real*>& slow = storage_.slow;
  for (int n = 0; n < count; ++n) {
    const Substep<Real> substep{
        storage_.mesh,
        read_only(n == 0 ? storage_.now : storage_.next),
        storage_.next,
        read_only(slow),
        storage_.air.theta,
        storage_.air.stiffness,
        storage_.fast_pressure,
        static_cast<Real>(seconds),
        {storage_.mean_flux, Real{1} / static_cast<Real>(count), static_cast<Real>(n > 0),
         std::bit_cast<std::array<const Real*, 3>>(n > 0 ? storage_.mean_flux
                                                         : storage_.now.momentum)}};
    const auto unknown = n == 0 ? std::vector{slow.momentum[0], slow.momentum[1]}
                                : std::vector<Real*>{storage_.fast_pressure};
    narrow_.fill_during(unknown, [&](const Box& part) {
      for_each_cell_fused("nijimi::atmosphere::substep_across", domain_.reaching(part, 0, 1),
                          HorizontalSubstep<Real, TakesMeans>{substep});
    });
    solve_columns("nijimi::atmosphere::substep_up", domain_.block,
                  VerticalSubstep<Real, TakesMeans>{substep});
  }
}

template <class Real>
Lowest Stepper<Real>::strictest_cell() const {
  const char* label = "nijimi::atmosphere::step_limit";
  const Stage<Real> stage = storage_.stage(storage_.now);
  const auto per_courant =
      static_cast<Real>(1 / (case_.air.is_moist() ? moist_courant : dry_courant));
  Real* const rate = storage_.scratch();
  if (case_.mixes())
    for_each_cell_fused(label, domain_.block,
                        StepRate<Real, true>{stage, storage_.mixing, per_courant, rate});
  else
    for_each_cell_fused(label, domain_.block,
                        StepRate<Real, false>{stage, storage_.mixing, per_courant, rate});
  if (case_.friction != Friction::slip) {
    for_each_cell(label, Domain::lowest(domain_.block),
                  FrictionRate<Real>{friction_of(case_, storage_, stage), rate});
  }
  return domain_.local.ranks.join(reduce_cells<Lowest>(
      label, domain_.block, FindStrictest<Real>{stage.mesh, domain_.local.grid().box(), rate}));
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace nijimi::atmosphere
