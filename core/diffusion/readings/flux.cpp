#include "diffusion/readings/flux.hpp"

namespace nijimi::diffusion {
namespace {

// What turns the inflow through one side of a cell into its part of the cell's flux.
KOKKOS_INLINE_FUNCTION double per_area(const Medium& medium, double spacing, Count cell, int side) {
  return -direction_of(side) * spacing /
         (medium.sizes.face(cell, side).area + medium.sizes.face(cell, side ^ 1).area);
}

template <class Real>
Field<Real> flux_along(const Physics& physics, const Field<const Real>& u, int axis) {
  const SurfaceFaces surface = physics.surface.on_device();
  const Medium medium = physics.medium;
  const double spacing = physics.grid().spacing(axis);
  Field<Real> flux("nijimi::readings::flux", u.layout);
  for_each_cell(
      "nijimi::readings::conducted_flux", u.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = u.layout.offset(i, j, k);
        double sum = 0;
        for (int side = 2 * axis; side < 2 * axis + 2; ++side)
          sum += per_area(medium, spacing, cell, side) *
                 medium.inflow(cell, side, u[cell], u[cell + u.layout.step(side)]);
        flux[cell] = static_cast<Real>(sum);
      });
  for_each_index(
      "nijimi::readings::surface_flux", std::ssize(surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = surface.cells(n);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          const int side = surface.faces(face).side;
          if (axis_of(side) == axis)
            flux[cell] += static_cast<Real>(per_area(medium, spacing, cell, side) *
                                            surface.gain(face, cell, u[cell]).inflow);
        }
      });
  return flux;
}

}  // namespace

template <class Real>
std::vector<Field<Real>> find_fluxes(Physics& physics, const Field<Real>& u, double time) {
  physics.halo.fill(u);
  physics.surface.set_time(Period::at(time));
  std::vector<Field<Real>> fluxes;
  fluxes.reserve(physics.medium.dimensions);
  for (int axis = 0; axis < physics.medium.dimensions; ++axis)
    fluxes.push_back(flux_along(physics, u.read_only(), axis));
  return fluxes;
}

template std::vector<Field<float>> find_fluxes(Physics&, const Field<float>&, double);
template std::vector<Field<double>> find_fluxes(Physics&, const Field<double>&, double);

}  // namespace nijimi::diffusion
