#include "diffusion/explicit/corrections.hpp"

#include <numeric>

#include "diffusion/explicit/cell_step.hpp"

namespace nijimi::diffusion {
namespace {

// How far a cell moves in a step if its own `loss`, which may be stiff, is taken by backward Euler.
// Without that it has moved by `so_far`.
constexpr double settled_change(double so_far, const FaceFlux& loss, double dt_over_capacity) {
  return (so_far + dt_over_capacity * loss.inflow) / (1 + dt_over_capacity * loss.slope);
}

template <class Real>
void step_irregular_cells(const Physics& physics, const Field<const Real>& u, const Field<Real>& v,
                          double dt) {
  const Medium medium = physics.medium;
  const SourceTerms sources = physics.sources.on_device();
  const MovingSources moving = physics.sources.moving();
  for_each_index(
      "nijimi::diffusion::irregular_step", medium.irregular.own_count, KOKKOS_LAMBDA(Count n) {
        const IrregularCell& own = medium.irregular.cells(n);
        const Count cell = own.offset;
        const double gain =
            irregular_gain(medium, sources, u, cell) + moving.in_whole(medium, cell);
        v[cell] = static_cast<Real>(u[cell] + dt * gain / own.capacity);
      });
}

template <class Real>
void add_surface(const SurfaceFaces& surface, const Field<const Real>& u, const Field<Real>& v,
                 double dt, const Array<double>& net, const Array<double>& gross) {
  for_each_index(
      "nijimi::diffusion::surface_step", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
#if NIJIMI_ON_HOST
        // Along an x wall, each cell is on another cache line.
        const Count ahead = surface.cells(std::min(n + 16, std::ssize(surface.cells) - 1));
        __builtin_prefetch(&u[ahead]);
        __builtin_prefetch(&v[ahead]);
        __builtin_prefetch(&surface.medium.material[ahead]);
#endif
        const double capacity = surface.medium.capacity(cell);
        double change = 0;
        if (surface.medium.irregular.find(cell) != nullptr) {
          FaceFlux all{0, 0};
          for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
            const FaceFlux flux = surface.gain(face, cell, u[cell]);
            all = {all.inflow + flux.inflow, all.slope + flux.slope};
          }
          change = settled_change(static_cast<double>(v[cell]) - u[cell], all, dt / capacity);
        }
        Flows heat;
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          const FaceFlux flux = surface.gain(face, cell, u[cell]);
          const double own = dt * (flux.inflow - flux.slope * change);
          heat.add(own);
          net(face) += own;
          gross(face) += std::abs(own);
        }
        v[cell] += rise_from<Real>(heat, capacity);
      });
}

template <class Real>
Flows add_reactions(const Physics& physics, const Field<const Real>& u, const Field<Real>& v,
                    double dt) {
  physics.reactions.evaluate(physics.ranks, u);
  const Medium medium = physics.medium;
  const Field<const double> gain = physics.reactions.gain();
  const Field<const double> loss_slope = physics.reactions.loss_slope();
  return reduce_cells<Flows>(
      "nijimi::diffusion::reaction_step", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, Flows& made) {
        const Count cell = u.layout.offset(i, j, k);
        if (!medium.is_solved(cell)) return;
        const FaceFlux own{gain[cell], greater(loss_slope[cell], 0)};
        const double capacity = medium.capacity(cell);
        const double change =
            settled_change(static_cast<double>(v[cell]) - u[cell], own, dt / capacity);
        const double heat = dt * (own.inflow - own.slope * change);
        made.add(heat);
        v[cell] += rise_from<Real>({heat, 0}, capacity);
      });
}

// The enthalpy method: each cell keeps the heat that it has gained, and finds its u from that.
template <class Real>
void store_true_heat(const Medium& medium, const Field<const Real>& u, const Field<Real>& v) {
  for_each_cell(
      "nijimi::diffusion::enthalpy", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        if (v[cell] == u[cell] || !medium.is_solved(cell)) return;
        v[cell] = static_cast<Real>(
            medium.warmed(cell, u[cell], medium.capacity(cell) * (v[cell] - u[cell])));
      });
}

}  // namespace

Corrections::Corrections(const Physics& physics)
    : physics_(physics),
      net_(physics.surface.new_face_values()),
      gross_(physics.surface.new_face_values()) {}

template <class Real>
Flows Corrections::apply(const Field<const Real>& u, const Field<Real>& v, double dt) const {
  if (physics_.medium.irregular.exist()) step_irregular_cells(physics_, u, v, dt);
  add_surface(physics_.surface.on_device(), u, v, dt, net_, gross_);
  const Flows made = physics_.reactions.exist() ? add_reactions(physics_, u, v, dt) : Flows{};
  if (physics_.medium.has_varying_capacity()) store_true_heat(physics_.medium, u, v);
  return made;
}

template Flows Corrections::apply(const Field<const float>&, const Field<float>&, double) const;
template Flows Corrections::apply(const Field<const double>&, const Field<double>&, double) const;

Inflow Corrections::take_inflow() const {
  const std::vector<double> net = physics_.surface.sum_by_patch(net_);
  const std::vector<double> gross = physics_.surface.sum_by_patch(gross_);
  fill(net_, 0.0);
  fill(gross_, 0.0);
  return {{std::accumulate(net.begin(), net.end(), 0.0),
           std::accumulate(gross.begin(), gross.end(), 0.0)},
          net};
}

}  // namespace nijimi::diffusion
