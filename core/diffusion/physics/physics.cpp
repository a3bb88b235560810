#include "diffusion/physics/physics.hpp"

#include "diffusion/time_plan.hpp"
#include "ranks/communicator.hpp"

namespace nijimi::diffusion {
namespace {

struct IsSolved {
  Medium medium;
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Count cell) const { return medium.is_solved(cell); }
};

// Whether a cell and its west neighbour are regular, with the same materials in and around them.
KOKKOS_INLINE_FUNCTION bool is_like_west(const Medium& medium, Count cell) {
  const Field<const std::uint8_t>& material = medium.material;
  int changes = material[cell] ^ material[cell - 1];
  for (int side = 0; side < 2 * medium.dimensions; ++side) {
    const Count other = cell + material.layout.step(side);
    changes |= material[other] ^ material[other - 1];
  }
  return changes == 0 && medium.irregular.find(cell) == nullptr &&
         medium.irregular.find(cell - 1) == nullptr;
}

double find_stable_step(const Communicator& ranks, const SurfaceFaces& surface) {
  const Medium medium = surface.medium;
  const Layout layout = medium.material.layout;
  // In one plain material, a corner of the block has a cell with as many neighbours as any.
  const bool goes_by_material = !medium.varying_conductivity.exists() && medium.sizes.are_equal();
  const bool is_plain = medium.materials.size() == 2 && goes_by_material;
  const Box corner = Box::around(layout.block.lo).grown({1, 1, 1}).clipped(layout.block);
  auto fastest = reduce_cells<Extremes>(
      "nijimi::diffusion::bulk_rate", is_plain ? corner : layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, Extremes& rate) {
        const Count cell = layout.offset(i, j, k);
        if (goes_by_material && i > layout.block.lo[0] && is_like_west(medium, cell)) return;
        const double capacity = medium.capacity(cell);
        if (capacity > 0) rate.add(medium.total_conductance(cell) / capacity);
      });
  fastest.join(reduce_indices<Extremes>(
      "nijimi::diffusion::surface_rate", std::ssize(surface.cells),
      KOKKOS_LAMBDA(Count n, Extremes & rate) {
        const Count cell = surface.cells(n);
        if (medium.irregular.find(cell) != nullptr) return;  // its faces are taken implicitly
        double total = medium.total_conductance(cell);
        for (Count face = surface.first_face(n); face < surface.first_face(n + 1); ++face) {
          total += surface.steepest(face, cell);
        }
        rate.add(total / medium.capacity(cell));
      }));
  return 1 / ranks.max(fastest.max);
}

}  // namespace

Physics::Physics(const DiffusionCase& given, const Context& where, const LocalGrid& local,
                 double zero, const MaterialMap& material_map)
    : LocalGrid(local),
      problem(given),
      context(where),
      reference(zero),
      halo(local, HaloShape{}),
      pass_halo(halo_shape.width > 1 ? Halo(local, halo_shape) : halo),
      medium(problem, layout, pass_halo, material_map, reference),
      surface(problem, medium, material_map, reference),
      sources(problem, medium, pass_halo, material_map),
      reactions(problem, medium, pass_halo, material_map),
      volumes(material_map.volumes),
      gauges(material_map.cuts.gauges.all),
      gauge_rises(problem, volumes, material_map.cuts.gauges.rises),
      notes(material_map.notes),
      stable_step(find_stable_step(ranks, surface.on_device())),
      forcings(forcings_of(problem, material_map, stable_step)),
      course(problem, forcings) {}

template <class Real>
void Physics::set_initial(const Field<Real>& u) const {
  const Value& initial = problem.initial;
  if (initial.is_zero()) return fill(u.values, Real{0});
  set_from_centres(u, initial, problem.grid,
                   layout.block.clipped(initial.support.value_or(layout.block)), IsSolved{medium},
                   reference);
}

template void Physics::set_initial(const Field<float>&) const;
template void Physics::set_initial(const Field<double>&) const;

bool Physics::is_linear() const {
  return !has_nonlinear_cells() && !radiates() &&
         !problem.any_boundary(
             [](const BoundaryCondition& each) { return each.convection.varies_in_time; });
}

bool Physics::is_monotonic() const {
  if (!course.is_still() || problem.initial.varies_in_space || problem.has_reactions())
    return false;
  const double start = problem.initial.unchecked({}, {}, 0);
  Extremes pushes;
  for (const Forcing& forcing : forcings) {
    const auto [low, high] = range_of(forcing, problem.grid, Period{});
    const double neutral = forcing.is_level ? start : 0;
    pushes.join({low - neutral, high - neutral});
  }
  return pushes.min >= 0 || pushes.max <= 0;
}

bool Physics::radiates() const {
  return problem.any_boundary(
      [](const BoundaryCondition& boundary) { return boundary.emissivity > 0; });
}

}  // namespace nijimi::diffusion
