#include "diffusion/implicit/linearisation.hpp"

#include "ranks/communicator.hpp"

namespace nijimi::diffusion {

struct Linearisation::Slopes {
  // The flow out of a cell across a side changes by  own × its unknown − other × its neighbour's.
  struct Pair {
    double own, other;
  };

  SurfaceFaces surface;
  Field<const double> u;
  Array<const double> typical;
  double rate;
  Field<const double> loss_slope;  // of reactions, if there are any

  // The change in the potential for each unit of the cell's unknown.
  KOKKOS_INLINE_FUNCTION double potential(Count cell, const Conductor& conductor) const {
    return conductor.has_table() ? typical(surface.medium.material[cell]) : conductor.largest;
  }

  // The conductivities on either side of the face between two unlike cells.
  KOKKOS_INLINE_FUNCTION Pair at_interface(Count cell, int side) const {
    const Count other = cell + u.layout.step(side);
    const Conductor a = surface.medium.conductor(cell, axis_of(side));
    const Conductor b = surface.medium.conductor(other, axis_of(side));
    const double face =
        interface_value(a, u[cell], b, u[other], surface.medium.sizes.face(cell, side));
    return {a.at_least_a_trace(face), b.at_least_a_trace(face)};
  }

  NIJIMI_ROUTINE Pair along(const Link& link, Count cell, int side) const {
    if (link.area == 0) return {0, 0};
    const Medium& medium = surface.medium;
    const Count lower = side % 2 == 1 ? cell : cell + u.layout.step(side);
    const Count upper = lower + u.layout.step(side | 1);
    const Conductor a = medium.conductor(lower, axis_of(side));
    const Conductor b = medium.conductor(upper, axis_of(side));
    const Link::Passage passage = medium.pass(link, lower, side | 1, u[lower], u[upper]);
    const double below = a.at_least_a_trace(passage.lower_face);
    const double above = b.at_least_a_trace(passage.upper_face);
    const double conductance =
        link.area / (link.lower_length / below + passage.between + link.upper_length / above);
    const double of_lower = conductance * potential(lower, a) / below;
    const double of_upper = conductance * potential(upper, b) / above;
    return cell == lower ? Pair{of_lower, of_upper} : Pair{of_upper, of_lower};
  }

  KOKKOS_INLINE_FUNCTION Pair across(Count cell, int side) const {
    const Medium& medium = surface.medium;
    const int axis = axis_of(side);
    const Count other = cell + u.layout.step(side);
    const Conductor a = medium.conductor(cell, axis);
    const Conductor b = medium.conductor(other, axis);
    if (const Link* link = medium.irregular.link(cell, side)) return along(*link, cell, side);
    const FaceShape shape = medium.sizes.face(cell, side);
    double plain = medium.between(cell, other, axis, shape);
    if (plain == 0 || (!a.has_table() && !b.has_table())) return {plain, plain};
    if (medium.material[cell] == medium.material[other]) {
      plain =
          potential(cell, a) * (shape.area * shape.per_distance) * medium.per_spacing_squared[axis];
      return {plain, plain};
    }
    const auto [near, far] = at_interface(cell, side);
    const double share = 2 * medium.per_spacing_squared[axis] * shape.area *
                         (shape.per_near_width * shape.per_far_width) /
                         (near * shape.per_near_width + far * shape.per_far_width);
    return {share * far * potential(cell, a), share * near * potential(other, b)};
  }

  // How fast a cell at v stores and loses more as v rises. The system must stay positive, so a
  // source that grows with u counts only in part, or in a steady state as if it fell.
  KOKKOS_INLINE_FUNCTION double storing(Count cell, double v) const {
    const Medium& medium = surface.medium;
    const double stored =
        rate * (medium.has_varying_capacity() ? medium.heat_between(cell, v, v).slope
                                              : medium.capacity(cell));
    if (!loss_slope.exists()) return stored;
    return rate > 0 ? greater(stored + loss_slope[cell], stored / 10) : std::abs(loss_slope[cell]);
  }

  KOKKOS_INLINE_FUNCTION double storage(Count cell) const {
    const Conductor own = surface.medium.conductor(cell, 0);
    const double per_time = storing(cell, u[cell]);
    return own.has_table() && own.largest > 0
               ? per_time * potential(cell, own) / own.at_least_a_trace(u[cell])
               : per_time;
  }

  KOKKOS_INLINE_FUNCTION double through(Count face, Count cell) const {
    const double inside = surface.with_rise(face, u[cell]);
    const FaceCondition condition = surface.condition_at(face, inside);
    const int axis = axis_of(surface.faces(face).side);
    const Conductor own = surface.medium.conductor(cell, axis);
    const auto [per_half_width, area, resistance] = surface.size_of(face, cell);
    if (!own.has_table() || own.largest == 0 || !condition.has_outside()) {
      // Radiation has no slope at absolute zero, and yet it holds a part there.
      const double least = inside + condition.kelvin_at_zero == 0 ? 1e-9 * condition.emission : 0;
      const double slope = condition.through(per_half_width * own.largest, inside).slope;
      return greater(slope, least) * area;
    }
    const double held = per_half_width * potential(cell, own) * area;
    if (condition.is_dirichlet) return held;
    const double value = condition.face_value(own, per_half_width, inside);
    const double loss = greater(condition.exchange(value).slope, 1e-9 * condition.emission);
    return held * loss / (loss + per_half_width * own.at(value));
  }
};

namespace {

struct InterfaceSums {
  double conductance = 0;
  double shares = 0;

  constexpr void join(const InterfaceSums& other) {
    conductance += other.conductance;
    shares += other.shares;
  }
};

// Their ratio is the material's conductivity on its interfaces, weighted by what passes there.
InterfaceSums sum_interfaces(const Communicator& ranks, const Linearisation::Slopes& slopes,
                             int material) {
  const Layout layout = slopes.u.layout;
  return ranks.join(reduce_cells<InterfaceSums>(
      "nijimi::implicit::interfaces", layout.block,
      KOKKOS_LAMBDA(int i, int j, int k, InterfaceSums& sums) {
        const Medium& medium = slopes.surface.medium;
        const Count cell = layout.offset(i, j, k);
        for (int side = 0; side < 2 * medium.dimensions && medium.material[cell] == material;
             ++side) {
          if (medium.material[cell + layout.step(side)] == material ||
              medium.conductance(cell, side) == 0)
            continue;
          const auto [own, other] = slopes.at_interface(cell, side);
          sums.join({own * other / (own + other), other / (own + other)});
        }
      }));
}

// The geometric mean by volume, over the materials that conduct along every axis.
Point typical_conductivity(const Physics& physics) {
  const DiffusionCase& problem = physics.problem;
  Point logarithms{};
  double volume = 1e-300;
  for (int n = 0; n < problem.material_count(); ++n) {
    const Point& k = problem.materials[n].conductivity;
    if (*std::min_element(k.begin(), k.begin() + problem.grid.dimensions) == 0) continue;
    volume += physics.volumes[n];
    for (int axis = 0; axis < problem.grid.dimensions; ++axis)
      logarithms[axis] += physics.volumes[n] * std::log(k[axis]);
  }
  for (double& value : logarithms) value = std::exp(value / volume);
  return logarithms;
}

}  // namespace

Linearisation::Slopes Linearisation::slopes() const {
  return {physics_.surface.on_device(), u_, typical_, rate_, physics_.reactions.loss_slope()};
}

Linearisation::Linearisation(const Physics& physics, const Field<double>& u, double rate,
                             double scale)
    : physics_(physics), u_(u), rate_(rate), scale_(scale) {
  if (physics.reactions.exist()) physics.reactions.evaluate(physics.ranks, u.read_only());
  if (!physics.medium.has_tables()) return;
  is_symmetric_ = !physics.medium.irregular.exist();
  physics.halo.fill(u.values);
  const auto& materials = physics.problem.materials;
  std::vector<double> typical;
  for (int n = 0; n < std::ssize(materials); ++n) {
    const bool may_meet_others = materials.size() > 1 && !materials[n].conductivity_table.empty();
    const InterfaceSums sums =
        may_meet_others ? sum_interfaces(physics.ranks, slopes(), n) : InterfaceSums{};
    typical.push_back(sums.shares > 0 ? sums.conductance / sums.shares
                                      : materials[n].conductivity[0]);
    is_symmetric_ = is_symmetric_ && sums.shares == 0;
  }
  typical_ = to_device("nijimi::implicit::typical", typical);
}

solve::GridSystem Linearisation::symmetric_system() const {
  const Slopes of = slopes();
  const Layout layout = u_.layout;
  const double scale = scale_;
  const bool has_tables = physics_.medium.has_tables();
  solve::GridSystem system{{},
                           solve::GroundParts(layout.size, physics_.medium.dimensions),
                           typical_conductivity(physics_)};

  for (int axis = 0; axis < physics_.medium.dimensions; ++axis) {
    const auto forward = zeroed_array<float>("nijimi::solve::forward", layout.size);
    system.forward[axis] = forward;
    if (physics_.problem.grid.cells[axis] == 1) continue;  // even if periodic: a cell and itself
    for_each_cell(
        "nijimi::implicit::conductances",
        layout.block.with_range(axis, layout.block.lo[axis] - 1, layout.block.hi[axis]),
        KOKKOS_LAMBDA(int i, int j, int k) {
          const Count cell = layout.offset(i, j, k);
          double conductance = of.surface.medium.conductance(cell, 2 * axis + 1);
          if (has_tables) {
            const auto [own, other] = of.across(cell, 2 * axis + 1);
            conductance = std::sqrt(own * other);
          }
          forward(cell) = static_cast<float>(scale * conductance);
        });
  }

  const solve::GroundParts ground = system.ground;
  for_each_cell(
      "nijimi::implicit::capacities",
      rate_ > 0 || physics_.reactions.exist() ? layout.block : Box{},
      KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = layout.offset(i, j, k);
        ground.by_volume(cell) = static_cast<float>(scale * of.storage(cell));
      });
  for_each_index(
      "nijimi::implicit::surface_slopes", std::ssize(of.surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = of.surface.cells(n);
        for (Count face = of.surface.first_face(n); face < of.surface.first_face(n + 1); ++face) {
          ground.through_faces[axis_of(of.surface.faces(face).side)](cell) +=
              static_cast<float>(scale * of.through(face, cell));
        }
      });
  return system;
}

void Linearisation::multiply(const Array<double>& change, const Array<double>& product) const {
  physics_.halo.fill(change);
  const Slopes of = slopes();
  const double scale = scale_;
  for_each_cell(
      "nijimi::implicit::jacobian", u_.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = of.u.layout.offset(i, j, k);
        double sum = of.storage(cell) * change(cell);
        for (int side = 0; side < 2 * of.surface.medium.dimensions; ++side) {
          const auto [own, other] = of.across(cell, side);
          sum += own * change(cell) - other * change(cell + of.u.layout.step(side));
        }
        product(cell) = scale * sum;
      });
  for_each_index(
      "nijimi::implicit::surface_jacobian", std::ssize(of.surface.cells), KOKKOS_LAMBDA(Count n) {
        const Count cell = of.surface.cells(n);
        for (Count face = of.surface.first_face(n); face < of.surface.first_face(n + 1); ++face)
          product(cell) += scale * of.through(face, cell) * change(cell);
      });
}

// Storage is linear in u, and conduction in the potential. Each cell follows the blend of the two
// that its own equation has (Brenner and Cancès, 2017), so that neither kind of step overshoots.
void Linearisation::move(const Array<const double>& start, const Array<const double>& change,
                         double part) const {
  const Field<double> u = u_;
  const Slopes of = slopes();

  for_each_cell(
      "nijimi::implicit::move", u_.layout.block, KOKKOS_LAMBDA(int i, int j, int k) {
        const Count cell = of.u.layout.offset(i, j, k);
        const Conductor own = of.surface.medium.conductor(cell, 0);
        const double from = start(cell);
        u[cell] = from + part * change(cell);
        const Medium& medium = of.surface.medium;
        const bool has_table = own.has_table() && own.largest > 0;
        const bool melts = of.rate > 0 && medium.has_varying_capacity() && medium.is_solved(cell);
        if (!has_table && !melts) return;
        double conducting = 0;
        for (int axis = 0; axis < medium.dimensions; ++axis)
          conducting += 2 * medium.self_conductance(cell, axis);
        const double storing = melts ? of.rate * medium.heat_between(cell, from, from).slope
                                     : of.rate * medium.capacity(cell);
        const double potential = part * change(cell) * of.potential(cell, own);
        const double amount = has_table
                                  ? (storing / own.at_least_a_trace(from) + conducting) * potential
                                  : storing * part * change(cell) + conducting * potential;
        if (!melts) {
          u[cell] = absorb(own, from, storing, conducting, amount);
          return;
        }
        const auto excess = [&](double v) {
          const ValueAndSlope heat = medium.heat_between(cell, from, v);
          return ValueAndSlope{of.rate * heat.value + conducting * own.integral(from, v) - amount,
                               of.rate * heat.slope + conducting * own.at(v)};
        };
        const double farthest = from + amount / (of.rate * medium.capacity(cell));
        u[cell] = find_root(excess, lesser(from, farthest), greater(from, farthest),
                            has_table ? from : u[cell]);
      });
}

}  // namespace nijimi::diffusion
