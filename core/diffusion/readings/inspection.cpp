#include "diffusion/readings/inspection.hpp"

#include "grid/device_geometry.hpp"

namespace nijimi::diffusion {
namespace {

// A cell's faces with other solids that have no link, and the corners where those meet.
template <class Real>
NIJIMI_ROUTINE void add_interfaces(const Medium& medium, const Geometry& grid,
                                   const Field<const Real>& u, const Cell& place, Span& span) {
  const Count cell = u.layout.offset(place);
  std::array<double, side_count> rise{};
  std::array<double, side_count>
      freedom{};  // falls to 0 as a better conductor holds the face level
  for (int side = 0; side < 2 * medium.dimensions; ++side) {
    const Count other = cell + u.layout.step(side);
    if (medium.material[other] == medium.material[cell] ||
        medium.irregular.link(cell, side) != nullptr || medium.conductance(cell, side) == 0)
      continue;
    const Conductor own = medium.conductor(cell, axis_of(side));
    const Conductor beyond = medium.conductor(other, axis_of(side));
    const double value =
        interface_value(own, u[cell], beyond, u[other], medium.sizes.face(cell, side));
    span.add(value, grid.face_centre(place, side));
    rise[side] = value - u[cell];
    freedom[side] = lesser(1, 2 * own.largest / (own.largest + beyond.largest));
  }
  for (const double way : {-1.0, 1.0}) {
    double corner_rise = 0;
    double corner_freedom = 1;
    Point corner = grid.centre(place);
    for (int axis = 0; axis < medium.dimensions; ++axis) {
      const int side = 2 * axis + (way * rise[2 * axis + 1] > way * rise[2 * axis] ? 1 : 0);
      if (way * rise[side] <= 0) continue;
      corner_rise =
          way * greater(greater(way * corner_rise, way * rise[side]),
                        way * (corner_rise * freedom[side] + rise[side] * corner_freedom));
      corner_freedom *= freedom[side];
      corner[axis] = grid.face_centre(place, side)[axis];
    }
    if (corner_rise != 0) span.add(u[cell] + corner_rise, corner);
  }
}

// Its regular cells and their interfaces.
template <class Real>
Span span_of_material(const Medium& medium, const Geometry& grid, const Field<const Real>& u,
                      const Box& cells, int material, bool has_neighbours, bool is_highest_only) {
  return reduce_cells<Span>(
      "nijimi::readings::material", cells, KOKKOS_LAMBDA(int i, int j, int k, Span& span) {
        const Count cell = u.layout.offset(i, j, k);
        if (medium.material[cell] != material) return;
        if ((!is_highest_only || u[cell] > span.highest.value) &&
            medium.irregular.find(cell) == nullptr) {
          span.integral += u[cell] * medium.sizes.volume(cell);
          if (span.may_take(u[cell])) span.add(u[cell], grid.centre({i, j, k}));
        }
        if (!has_neighbours) return;
        bool is_inner = true;
        for (int side = 0; side < 2 * medium.dimensions; ++side)
          is_inner = is_inner && medium.material[cell + u.layout.step(side)] == material;
        if (!is_inner) add_interfaces(medium, grid, u, {i, j, k}, span);
      });
}

template <class Real>
Span span_of_insulated_side(const Medium& medium, const Geometry& grid, const Field<const Real>& u,
                            int side) {
  return reduce_cells<Span>(
      "nijimi::readings::side", layer_at(grid.box(), side).clipped(u.layout.block),
      KOKKOS_LAMBDA(int i, int j, int k, Span& span) {
        const Count cell = u.layout.offset(i, j, k);
        if (medium.is_solved(cell) && medium.irregular.find(cell) == nullptr)
          span.add(u[cell], grid.face_centre({i, j, k}, side));
      });
}

// An insulated side has no faces of its own, but shares what is known in the cells along it.
void add_to_insulated_sides(const DiffusionCase& problem, const Cell& cell, double value,
                            const Point& at, std::vector<Span>& patches,
                            unsigned sides = all_sides) {
  const Grid& grid = problem.grid;
  for (int side = 0; side < 2 * grid.dimensions; ++side) {
    const int axis = axis_of(side);
    if ((sides >> side & 1) != 0 && cell[axis] == (side % 2 == 0 ? 0 : grid.cells[axis] - 1) &&
        problem.sides[side].is_insulated())
      patches[side].add(value, with_coordinate(at, axis, grid.face_centre(cell, side)[axis]));
  }
}

// A held side that is only part of a cut cell's face meets the cell's other skins.
void add_held_rim(const Physics& physics, std::size_t held, double value,
                  std::vector<Span>& patches) {
  const std::vector<Surface::Site>& sites = physics.surface.sites();
  const Surface::Site& own = sites[held];
  if (own.is_whole_face || own.patch >= side_count ||
      !physics.problem.sides[own.patch].is_dirichlet)
    return;
  for (std::size_t n = held; n-- > 0 && sites[n].cell == own.cell;) {
    if (sites[n].patch >= side_count)
      patches[sites[n].patch].add(value, physics.surface.place_of(own));
  }
}

// A held side's formula is known out to its edges, half a cell beyond its last faces' middles.
void add_held_edges(const Physics& physics, const Surface::Site& site, double time,
                    Inspection& found) {
  if (site.patch >= side_count || site.skin >= 0) return;
  const BoundaryCondition& boundary = physics.problem.sides[site.patch];
  if (!boundary.is_dirichlet || !boundary.outside.formula || !boundary.outside.varies_in_space)
    return;
  const Grid& grid = physics.grid();
  const Point middle = physics.surface.place_of(site);
  Point at = middle;
  for (int side = 0; side < 2 * grid.dimensions; ++side) {
    if (!grid.box().contains(across(site.cell, side)))
      at[axis_of(side)] = grid.face_centre(site.cell, side)[axis_of(side)];
  }
  if (at == middle) return;
  const double value = boundary.outside.unchecked(site.cell, at, time) - physics.reference;
  if (!std::isfinite(value)) return;
  found.patches[site.patch].add(value, at);
  found.materials[site.material].add(value, at);
  add_to_insulated_sides(physics.problem, site.cell, value, at, found.patches);
}

// Returns the states of the skins of irregular cells, less their rises.
std::vector<FaceCondition::State> add_faces(const Physics& physics,
                                            const std::vector<Surface::FaceState>& states,
                                            double time, Inspection& found, Inspection& unsure) {
  std::vector<FaceCondition::State> on_skins;
  for (std::size_t n = 0; n < states.size(); ++n) {
    const Surface::Site& site = physics.surface.sites()[n];
    if (site.skin >= 0) on_skins.push_back({states[n].value - states[n].rise, states[n].inflow});
    add_held_edges(physics, site, time, found);
    add_held_rim(physics, n, states[n].value, found.patches);
    Inspection& into = site.is_sure ? found : unsure;
    const double drop = states[n].inflow *
                        physics.problem.contact_resistance(site.material, site.patch - side_count);
    const Point at = physics.surface.place_of(site);
    for (const double value : {states[n].value - drop, states[n].at_corner - drop}) {
      into.patches[site.patch].add(value, at);
      into.materials[site.material].add(value, at);
      if (physics.problem.grid.cells[axis_of(site.side)] > 1)
        add_to_insulated_sides(physics.problem, site.cell, value, at, into.patches);
    }
  }
  return on_skins;
}

template <class Real>
void add_gauges(const Physics& physics, const Field<const Real>& u, double time,
                const std::vector<FaceCondition::State>& on_skins, Inspection& found,
                Inspection& unsure) {
  std::vector<Count> offsets;
  for (const Gauge& gauge : physics.gauges)
    offsets.insert(offsets.end(), {gauge.cell, gauge.other});
  const std::vector<Real> values = pick(u.values, offsets);
  const std::vector<double> rises = physics.gauge_rises.over(Period::at(time));
  for (std::size_t n = 0; n < physics.gauges.size(); ++n) {
    const Gauge& gauge = physics.gauges[n];
    const double own = values[2 * n];
    const double on_line =
        gauge.skin < 0     ? own + gauge.part * (values[2 * n + 1] - own)
        : on_skins.empty() ? own
                           : on_skins[gauge.skin].value - gauge.part * on_skins[gauge.skin].inflow;
    const double value = gauge.rise < 0 ? on_line : on_line + rises[gauge.rise];
    found.materials[gauge.material].integral += gauge.volume * value;
    Inspection& into = gauge.is_sure ? found : unsure;
    into.materials[gauge.material].add(value, gauge.at);
    if (gauge.sides != 0)
      add_to_insulated_sides(physics.problem, u.layout.cell_at(gauge.cell), value, gauge.at,
                             into.patches, gauge.sides);
  }
}

// Unsure values count only where there are no others, as in a speck that no node or link meets.
void join_ranks(const Communicator& ranks, std::vector<Span>& spans,
                const std::vector<Span>& unsure) {
  const std::size_t count = spans.size();
  spans.insert(spans.end(), unsure.begin(), unsure.end());
  const std::vector<Span> all = ranks.concatenate(spans);
  std::ranges::fill(spans, Span{});
  for (std::size_t n = 0; n < all.size(); ++n) spans[n % spans.size()].join(all[n]);
  for (std::size_t n = 0; n < count; ++n) {
    if (spans[n].is_empty()) spans[n].join(spans[count + n]);
  }
  spans.resize(count);
}

}  // namespace

template <class Real>
Inspection inspect(const Physics& physics, const Field<Real>& u, double time, Scope scope) {
  const DiffusionCase& problem = physics.problem;
  const int count = problem.material_count();
  const DeviceGeometry grid(problem.grid);
  Inspection found{std::vector<Span>(count), std::vector<Span>(problem.patch_count())};
  Inspection unsure = found;
  physics.halo.fill(u);
  for (int n = 0; n < count; ++n) {
    if (!problem.materials[n].is_named || !problem.is_solid(n)) continue;
    found.materials[n] = span_of_material(physics.medium, grid.geometry, u.read_only(),
                                          problem.bounds_of(n).clipped(u.layout.block), n,
                                          count > 1, scope.is_highest_only);
  }
  for (int side = 0; side < 2 * problem.grid.dimensions && !scope.is_highest_only; ++side) {
    if (problem.sides[side].is_insulated() && !problem.grid.periodic[axis_of(side)])
      found.patches[side] =
          span_of_insulated_side(physics.medium, grid.geometry, u.read_only(), side);
  }
  const auto on_skins = scope.has_faces ? add_faces(physics, physics.surface.states(u.read_only()),
                                                    time, found, unsure)
                                        : std::vector<FaceCondition::State>{};
  add_gauges(physics, u.read_only(), time, on_skins, found, unsure);
  join_ranks(physics.ranks, found.materials, unsure.materials);
  join_ranks(physics.ranks, found.patches, unsure.patches);
  return found;
}

template Inspection inspect(const Physics&, const Field<float>&, double, Scope);
template Inspection inspect(const Physics&, const Field<double>&, double, Scope);

}  // namespace nijimi::diffusion
