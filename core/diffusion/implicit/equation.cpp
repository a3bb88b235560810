#include "diffusion/implicit/equation.hpp"

#include "diffusion/update.hpp"
#include "parallel/ranks.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

struct CellSums {
  double squares = 0;
  double resolution_squares = 0;
  double stored = 0;
  double absolute_stored = 0;

  constexpr void join(const CellSums& other) {
    squares += other.squares;
    resolution_squares += other.resolution_squares;
    stored += other.stored;
    absolute_stored += other.absolute_stored;
  }
};

template <int Dimensions>
void set_bulk_gain(const Physics& physics, const Field<double>& u, const Array<double>& gain) {
  const Medium medium = physics.medium;
  const SourceTerms sources = physics.sources.on_device();
  for_each_cell(
      "nijimi::implicit::bulk_gain", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        const auto conductance = [&](int side) { return medium.conductance(cell, side); };
        gain(cell) = net_gain<Dimensions>(neighbourhood<Dimensions>(&u[cell], u.layout.stride),
                                          conductance, sources.at(cell, medium.material[cell]));
      });
}

// Also adds each cell's share to `gain`, unless that is empty.
Exchanged sum_surface(const Physics& physics, const Field<double>& u, const Array<double>& gain) {
  const SurfaceFaces surface = physics.surface.on_device();
  auto total = reduce_indices<Exchanged>(
      "nijimi::implicit::surface_gain", std::ssize(surface.cells),
      KOKKOS_LAMBDA(Count n, Exchanged & sum) {
        const Count cell = surface.cells(n);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          const FaceFlux flux = surface.gain(face, cell, u[cell]);
          if (gain.size() > 0) gain(cell) += flux.inflow;
          if (flux.slope > 0) sum.outside.add(surface.law_at(face).outside);
          sum.flows.add(flux.inflow);
          sum.slope += flux.slope;
          sum.resolution += epsilon * (flux.slope * std::abs(u[cell]) + std::abs(flux.inflow));
        }
      });
  total.flows.join(physics.sources.total());
  return total;
}

}  // namespace

Exchanged exchanged(const Physics& physics, const Field<double>& u) {
  return sum_surface(physics, u, {});
}

Defect Equation::defect(const Field<double>& u, double scale, const Array<double>& residual) const {
  physics.follow(u);
  const Medium medium = physics.medium;
  (medium.dimensions == 1   ? set_bulk_gain<1>
   : medium.dimensions == 2 ? set_bulk_gain<2>
                            : set_bulk_gain<3>)(physics, u, residual);
  const Exchanged outside = ranks::join(sum_surface(physics, u, residual));

  const double per_time = rate;
  const Field<double> before = rate > 0 ? base : u;
  const CellSums sums = ranks::join(reduce_cells<CellSums>(
      "nijimi::implicit::defect", u.layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, CellSums& sum) {
        const Count cell = u.layout.offset(i, j, k);
        const double storing = medium.substance(cell).capacity * per_time;
        const double stored = storing * (u[cell] - before[cell]);
        double stiffness = storing;
        for (int axis = 0; axis < medium.dimensions; ++axis) {
          stiffness += 4 * medium.conductivity(cell, axis) * medium.per_spacing_squared[axis];
        }
        const double left = residual(cell) = scale * (residual(cell) - stored);
        const double resolution = scale * epsilon * stiffness * u[cell];
        sum.join({left * left, resolution * resolution, stored, storing * std::abs(u[cell])});
      }));
  return {std::sqrt(sums.squares) / scale, 2 * std::sqrt(sums.resolution_squares) / scale,
          outside.flows.net - sums.stored,
          2 * (outside.resolution + epsilon * sums.absolute_stored), outside.flows.gross};
}

solve::GridSystem Equation::linearised(const Field<double>& u, double scale) const {
  physics.follow(u);
  const SurfaceFaces surface = physics.surface.on_device();
  const Medium medium = physics.medium;
  const Layout layout = u.layout;
  solve::GridSystem system{{}, solve::GroundParts(layout.size, medium.dimensions)};

  for (int axis = 0; axis < medium.dimensions; ++axis) {
    const auto forward = system.forward[axis] =
        zeroed_array<float>("nijimi::solve::forward", layout.size);
    if (physics.problem.grid.cells[axis] == 1) continue;  // even if periodic: a cell and itself
    for_each_cell(
        "nijimi::implicit::conductances",
        layout.block.with_range(axis, layout.block.lo[axis] - 1, layout.block.hi[axis]),
        KOKKOS_LAMBDA(int i, int j, int k) {
          const Count cell = layout.offset(i, j, k);
          forward(cell) = static_cast<float>(scale * medium.conductance(cell, 2 * axis + 1));
        });
  }

  const solve::GroundParts ground = system.ground;
  const double per_time = scale * rate;
  for_each_cell(
      "nijimi::implicit::capacities", rate > 0 ? layout.block : Box{},
      KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = layout.offset(i, j, k);
        ground.by_volume(cell) = static_cast<float>(per_time * medium.substance(cell).capacity);
      });
  for_each_index(
      "nijimi::implicit::surface_slopes", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          ground.through_faces[axis_of(surface.faces(face).side)](cell) +=
              static_cast<float>(scale * surface.gain(face, cell, u[cell]).slope);
        }
      });
  return system;
}

}  // namespace nijimi::diffusion
