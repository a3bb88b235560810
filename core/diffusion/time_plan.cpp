#include "diffusion/time_plan.hpp"

#include <cmath>

#include "base/error.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double most_steps = 1e14;

Count count_implicit_steps(const Case& problem, const TimeCourse& course, double step) {
  Count total = 0;
  double now = 0;
  for (const double output : problem.output_times()) {
    while (now < output) {
      const double next = course.next_knot(now, output);
      total += steps_across(next - now, step);
      now = next;
    }
  }
  return total;
}

}  // namespace

std::vector<Forcing> forcings_of(const DiffusionCase& problem, const MaterialMap& material_map,
                                 double stable_step) {
  const Grid& grid = problem.grid;
  std::vector<Forcing> forcings;
  const bool has_tables = !std::ranges::all_of(problem.materials, [](const Material& material) {
    return material.conductivity_table.empty();
  });
  const auto add_outside = [&](const BoundaryCondition& boundary, const Box& cells, int side) {
    if (!boundary.has_outside()) return;
    forcings.push_back(
        {&boundary.outside, true, cells, side, 1 / stable_step,
         has_tables || boundary.emissivity > 0 || boundary.convection.varies_in_time});
    if (boundary.convection.varies_in_time)
      forcings.push_back({&boundary.convection, false, cells, side, 0, true, false});
  };
  double least_capacity = INFINITY;
  for (int n = 0; n < std::ssize(problem.materials); ++n) {
    const Material& material = problem.materials[n];
    const Box cells = problem.bounds_of(n);
    if (material.boundary) {
      add_outside(*material.boundary, cells, no_side);
      continue;
    }
    forcings.push_back({&material.source, false, cells, no_side,
                        material.source_per_value(material_map.volumes[n]) / material.capacity});
    for (const Reaction& reaction : material.reactions)
      forcings.push_back({&reaction.weight, false, cells, no_side, 0, true, false});
    least_capacity = std::min(least_capacity, material.capacity);
  }
  for (int side = 0; side < 2 * grid.dimensions; ++side) {
    const BoundaryCondition& boundary = problem.sides[side];
    const double gain = 1 / (least_capacity * grid.least_widths()[axis_of(side)]);
    forcings.push_back({&boundary.flux, false, grid.box(), side, gain, boundary.emissivity > 0});
    add_outside(boundary, grid.box(), side);
  }
  return forcings;
}

TimePlan::TimePlan(const DiffusionCase& problem, const TimeCourse& course, bool is_uniform,
                   double stable_step) {
  if (!problem.time) return;
  const Time& time = *problem.time;
  const double explicit_step = longest_explicit_step(time, stable_step);
  const bool is_stable = explicit_step <= stable_step * (1 + 1e-12);
  if (time.scheme == Scheme::explicit_steps && !is_stable) {
    throw InputError(time.step_origin + ": " + brief(explicit_step) +
                     " is above the largest stable explicit step, " +
                     brief(stable_step * (1 - 5e-6)) +
                     "; shorten it, leave it out, or use scheme = \"implicit\"");
  }

  // An implicit step costs some hundreds of explicit ones, and more on the uniform path.
  const double break_even = time.end / explicit_step / (is_uniform ? 1500 : 400) / time.fineness;
  const auto stops = static_cast<double>(problem.output_times().size() + course.knots().size());
  const bool is_free = time.scheme == Scheme::automatic && !time.step;
  // Only implicit steps measure their error, and a reaction's pace is not known beforehand.
  const bool must_adapt = is_free && problem.has_reactions();
  const bool is_implicit = time.scheme == Scheme::implicit_steps || !is_stable || must_adapt ||
                           (is_free && break_even > 100 + 2 * stops);
  kind = is_implicit ? Kind::implicit_steps : Kind::explicit_steps;
  step = is_implicit ? time.step : explicit_step;
  if (step && time.end / *step > most_steps) {
    throw InputError(time.step_origin + ": steps of " + brief(*step) +
                     " s would number more than " + brief(most_steps));
  }

  if (is_implicit && step) steps = count_implicit_steps(problem, course, *step);
  if (is_implicit && is_free && !must_adapt && time.end / explicit_step < most_steps)
    handover = static_cast<Count>(2 * break_even);
  if (is_implicit) return;
  explicit_steps = lay_explicit_steps(problem, course, stable_step);
  steps = count_steps(explicit_steps);
  if (!time.step) step = std::ranges::max(explicit_steps, {}, &EqualSteps::length).length();
}

}  // namespace nijimi::diffusion
