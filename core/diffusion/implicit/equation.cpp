#include "diffusion/implicit/equation.hpp"

#include "diffusion/physics/conductances.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

struct CellSums {
  double squares = 0;
  double resolution_squares = 0;
  double stored = 0;
  double absolute_stored = 0;
  double size = 0;

  constexpr void join(const CellSums& other) {
    squares += other.squares;
    resolution_squares += other.resolution_squares;
    stored += other.stored;
    absolute_stored += other.absolute_stored;
    size += other.size;
  }
};

template <int Dimensions, class Conductances>
void set_bulk_gain(const Physics& physics, const Field<const double>& u,
                   const Array<double>& gain) {
  const Conductances medium(physics.medium);
  const SourceTerms sources = physics.sources.on_device();
  for_each_cell(
      "nijimi::implicit::bulk_gain", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        const auto around = neighbourhood<Dimensions>(&u[cell], u.layout.stride);
        gain(cell) =
            net_gain<Dimensions>(around, medium.template of_sides<Dimensions>(cell, around),
                                 sources.at(cell, medium.material[cell]) * medium.volume(cell));
      });
  const Medium any = physics.medium;
  for_each_index(
      "nijimi::implicit::irregular_gain", any.irregular.own_count, KOKKOS_LAMBDA(Count n) {
        const Count cell = any.irregular.cells(n).offset;
        gain(cell) = irregular_gain(any, sources, u, cell);
      });
  const MovingSources moving = physics.sources.moving();
  for_each_cell(
      "nijimi::implicit::moving_sources", moving.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        gain(cell) += moving.by_cell[cell] * medium.volume(cell);
      });
}

template <int Dimensions>
auto bulk_gain_for(const Medium& medium) {
  return !medium.sizes.are_equal() ? set_bulk_gain<Dimensions, GradedConductances>
         : medium.has_tables()     ? set_bulk_gain<Dimensions, TableConductances>
                                   : set_bulk_gain<Dimensions, FieldConductances>;
}

// Takes from the gain in `residual` what the cells store, and scales what is left.
template <bool IsPlain>
CellSums subtract_storage(const Medium& medium, const Field<const double>& u,
                          const Field<const double>& before, double rate, double scale,
                          const Array<double>& residual) {
  return reduce_cells<CellSums>(
      "nijimi::implicit::defect", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, CellSums& sum) {
        const Count cell = u.layout.offset(i, j, k);
        double storing =
            rate * (IsPlain ? medium.properties(cell).capacity : medium.capacity(cell));
        double stored = storing * (u[cell] - before[cell]);
        if (!IsPlain && rate > 0 && medium.has_varying_capacity()) {
          const ValueAndSlope heat = medium.heat_between(cell, before[cell], u[cell]);
          stored = rate * heat.value;
          storing = rate * heat.slope;
        }
        double stiffness = storing;
        if (const IrregularCell* own = IsPlain ? nullptr : medium.irregular.find(cell))
          stiffness += 2 * own->stiffness;
        for (int axis = 0; axis < medium.dimensions; ++axis) {
          stiffness +=
              4 * medium.conductor(cell, axis).at(u[cell]) *
              (IsPlain ? medium.per_spacing_squared[axis] : medium.self_conductance(cell, axis));
        }
        const double left = residual(cell) = scale * (residual(cell) - stored);
        const double resolution = scale * epsilon * stiffness * u[cell];
        sum.join({left * left, resolution * resolution, stored, storing * std::abs(u[cell]),
                  std::abs(left)});
      });
}

// Also adds each cell's share to `gain`, unless that is empty.
ExternalFlows sum_surface(const Physics& physics, const Field<const double>& u,
                          const Array<double>& gain) {
  const SurfaceFaces surface = physics.surface.on_device();
  auto total = reduce_indices<ExternalFlows>(
      "nijimi::implicit::surface_gain", std::ssize(surface.cells),
      KOKKOS_LAMBDA(Count n, ExternalFlows & sum) {
        const Count cell = surface.cells(n);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          const FaceFlux flux = surface.gain(face, cell, u[cell]);
          if (gain.size() > 0) gain(cell) += flux.inflow;
          if (const FaceCondition condition = surface.condition_on(face); condition.has_outside())
            sum.outside.add(condition.outside);
          sum.flows.add(flux.inflow);
          sum.slope += flux.slope;
          sum.resolution += epsilon * (flux.slope * std::abs(u[cell]) + std::abs(flux.inflow));
        }
      });
  total.flows.join(physics.sources.total());
  if (!physics.reactions.exist()) return total;

  const Reactions::Total made = physics.reactions.evaluate(physics.ranks, u);
  total.flows.join(made.flows);
  total.slope += made.loss_slope;
  total.resolution += epsilon * (made.stiffness + made.flows.gross);
  total.may_run_away = made.growth_slope > 0;
  total.reacting = epsilon * made.stiffness;
  const Field<const double> reacting = physics.reactions.gain();
  for_each_index(
      "nijimi::implicit::reaction_gain", std::ssize(gain),
      KOKKOS_LAMBDA(Count cell) { gain(cell) += reacting[cell]; });
  return total;
}

}  // namespace

ExternalFlows external_flows(const Physics& physics, const Field<const double>& u) {
  return sum_surface(physics, u, {});
}

Defect Equation::defect(const Field<double>& u, double scale, const Array<double>& residual) const {
  physics.halo.fill(u.values);
  const Medium medium = physics.medium;
  (medium.dimensions == 1   ? bulk_gain_for<1>(medium)
   : medium.dimensions == 2 ? bulk_gain_for<2>(medium)
                            : bulk_gain_for<3>(medium))(physics, u, residual);
  const ExternalFlows outside = physics.ranks.join(sum_surface(physics, u, residual));

  const Field<const double> before = rate > 0 ? base : u.read_only();
  const bool is_plain =
      medium.sizes.are_equal() && !medium.irregular.exist() && !medium.has_varying_capacity();
  const CellSums sums = physics.ranks.join(
      (is_plain ? subtract_storage<true> : subtract_storage<false>)(medium, u, before, rate, scale,
                                                                    residual));
  return {std::sqrt(sums.squares) / scale,
          2 * (std::sqrt(sums.resolution_squares) / scale + outside.reacting),
          outside.flows.net - sums.stored,
          2 * (outside.resolution + epsilon * sums.absolute_stored),
          outside.flows.gross,
          sums.size / scale,
          outside.may_run_away};
}

}  // namespace nijimi::diffusion
