#include "diffusion/explicit/schedule_choice.hpp"

#include "diffusion/explicit/schedule.hpp"

namespace nijimi::diffusion {
namespace {

// What a case may have beyond a uniform one. A new term needs a bit here, and then goes to the
// general schedule until another one lists it.
enum Feature : unsigned {
  many_materials = 1U << 0U,
  insulator = 1U << 1U,           // a conductivity of 0
  conductivity_field = 1U << 2U,  // with no table; what takes tables takes fields too
  conductivity_table = 1U << 3U,
  even_source = 1U << 4U,    // the same all over its material, though it may vary in time
  fixed_source = 1U << 5U,   // varies in space alone
  moving_source = 1U << 6U,  // varies in both
  boundary_in_time = 1U << 7U,
  boundary_in_space = 1U << 8U,
  radiation = 1U << 9U,
  // A ghost cell holds convection as 1 less its Biot number, of which a float keeps too few digits.
  faint_convection = 1U << 10U,
  graded_cells = 1U << 11U,
  // What is put right after each step: irregular cells, latent heat, and sources that depend on u.
  correction = 1U << 12U,
  source_in_time = 1U << 13U,
  boundary_region = 1U << 14U,
  // One material's update holds its terms as ratios to the conductance along x.
  extreme_ratio = 1U << 15U,
};

bool has_extreme_ratio(const DiffusionCase& problem, bool is_single) {
  const Point along = first_conductances(problem);
  const auto [least, most] = std::ranges::minmax(std::span(along).first(problem.grid.dimensions));
  const Material& material = problem.materials[0];
  const double volume = problem.grid.size[0] * problem.grid.size[1] * problem.grid.size[2];
  const double source = material.source.constant / (material.is_source_a_power ? volume : 1);
  return most > (is_single ? 300 : 1e5) * least || std::abs(source) > 1e15 * along[0];
}

unsigned features_of(const DiffusionCase& problem, bool is_single) {
  const Grid& grid = problem.grid;
  unsigned found = 0;
  const auto note = [&](Feature feature, bool is_there) { found |= is_there ? feature : 0U; };
  const auto note_boundary = [&](const BoundaryCondition& boundary) {
    note(boundary_in_time, std::ranges::any_of(boundary.values(), &Value::varies_in_time));
    note(boundary_in_space, std::ranges::any_of(boundary.values(), &Value::varies_in_space));
    note(radiation, boundary.emissivity > 0);
  };

  note(graded_cells, !grid.has_equal_cells());
  note(correction, problem.has_reactions() || problem.has_varying_capacity());
  note(extreme_ratio, has_extreme_ratio(problem, is_single));
  note(boundary_region, problem.has_boundary_regions());
  note(many_materials, problem.materials.size() > 1);
  for (const Material& material : problem.materials) {
    const Value& source = material.source;
    note(conductivity_field, material.conductivity_field.has_value());
    note(conductivity_table, !material.conductivity_table.empty());
    note(!source.varies_in_space ? even_source
         : source.varies_in_time ? moving_source
                                 : fixed_source,
         !source.is_zero());
    note(source_in_time, source.varies_in_time);
    if (material.boundary) note_boundary(*material.boundary);
    for (int axis = 0; axis < grid.dimensions; ++axis)
      note(insulator, material.conductivity[axis] == 0);
  }
  for (int side = 0; side < 2 * grid.dimensions; ++side) {
    note_boundary(problem.sides[side]);
    const double biot = problem.sides[side].convection.constant * grid.spacing(axis_of(side)) /
                        problem.materials[0].conductivity[axis_of(side)];
    note(faint_convection, is_single && biot > 0 && biot < 2e-3);
  }
  return (found & conductivity_table) != 0 ? found & ~conductivity_field : found;
}

int one_step(const Grid& /*grid*/, int /*widest_halo*/, bool /*is_single*/) { return 1; }

struct Offer {
  ScheduleChoice::Kind kind;
  const char* name;
  bool is_tuned;
  unsigned supports;
  int (*steps_per_pass)(const Grid& grid, int widest_halo, bool is_single);  // 0 if it cannot run
};

using Kind = ScheduleChoice::Kind;

constexpr unsigned any_mixed_pass = many_materials | insulator | even_source | source_in_time |
                                    boundary_in_time | radiation | faint_convection | extreme_ratio;
constexpr unsigned this_devices_planes = NIJIMI_ON_HOST ? conductivity_field | boundary_region : 0U;
// A CPU's runs gain only by vectorising.
constexpr unsigned this_devices_runs = NIJIMI_ON_HOST ? 0U : fixed_source;

// The fastest first.
constexpr std::array<Offer, 6> offers{{
    {Kind::uniform_blocked, "uniform-blocked", true, even_source, uniform_steps_per_pass},
    {Kind::reference, "reference", false, even_source, one_step},
    {Kind::mixed_blocked, "mixed-blocked", true,
     any_mixed_pass | fixed_source | conductivity_field | boundary_region, mixed_steps_per_pass<2>},
    {Kind::mixed_blocked, "mixed-blocked", true,
     any_mixed_pass | fixed_source | this_devices_planes, mixed_steps_per_pass<3>},
    {Kind::mixed_runs, "mixed-runs", true,
     any_mixed_pass | boundary_region | conductivity_table | moving_source | boundary_in_space |
         correction | this_devices_runs,
     one_step},
    {Kind::general, "general", false, ~0U, one_step},
}};

}  // namespace

ScheduleChoice choose_schedule(const DiffusionCase& problem, const Partition& partition,
                               const Method& method, bool has_irregular_cells) {
  const unsigned features =
      features_of(problem, method.is_single) | (has_irregular_cells ? correction : 0U);
  for (const Offer& offer : offers) {
    if ((features & ~offer.supports) != 0 || (offer.is_tuned && !method.is_tuned)) continue;
    const int steps = offer.steps_per_pass(problem.grid, partition.widest_halo(), method.is_single);
    if (steps > 0) return {offer.kind, offer.name, steps};
  }
  throw std::logic_error("no schedule takes the case");
}

LocalGrid local_grid_for(const DiffusionCase& problem, const Communicator& ranks,
                         const Method& method) {
  const Partition partition(problem.grid, ranks.count(), ranks.index());
  const bool may_be_explicit = problem.time && problem.time->scheme != Scheme::implicit_steps;
  const int steps =
      may_be_explicit ? choose_schedule(problem, partition, method, false).steps_per_pass : 1;
  return {ranks, partition, {.width = steps, .has_corners = steps > 1}};
}

Point first_conductances(const DiffusionCase& problem) {
  Point along{};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double spacing = problem.grid.spacing(axis);
    along[axis] = problem.materials[0].conductivity[axis] / (spacing * spacing);
  }
  return along;
}

bool is_uniform(const DiffusionCase& problem) {
  return (features_of(problem, false) & ~extreme_ratio) == 0;
}

}  // namespace nijimi::diffusion
