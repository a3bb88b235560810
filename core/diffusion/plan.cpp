#include "diffusion/plan.hpp"

#include <cmath>

#include "base/error.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double most_steps = 1e14;

double default_explicit_step(const DiffusionCase& problem, double end, double stable_step) {
  // Where conduction is slow, a stable step can be too long to follow what drives the case.
  return std::min(0.9 * stable_step, problem.varies_in_time() ? end / 1000 : end);
}

// In explicit steps. An implicit one costs some hundreds of them, and more on the uniform path.
double implicit_cost(const DiffusionCase& problem, bool is_uniform) {
  const auto stops = static_cast<double>(problem.stop_times().size() + problem.series_times.size());
  return (100 + 2 * stops) * (is_uniform ? 1500 : 400);
}

}  // namespace

Plan::Plan(const DiffusionCase& problem, bool is_uniform, double stable_step) {
  if (!problem.time) return;
  const Time& time = *problem.time;
  const double explicit_step =
      time.step.value_or(default_explicit_step(problem, time.end, stable_step));
  const bool is_stable = explicit_step <= stable_step * (1 + 1e-12);
  if (time.scheme == Scheme::explicit_steps && !is_stable) {
    throw InputError(time.step_origin + ": " + brief(explicit_step) +
                     " is above the largest stable explicit step, " +
                     brief(stable_step * (1 - 5e-6)) +
                     "; shorten it, leave it out, or use scheme = \"implicit\"");
  }
  const double seeing_step =
      std::min(explicit_step, std::max(problem.shortest_gap / 4, time.end / 1e6));
  const bool is_slow = !time.step && time.end / seeing_step > implicit_cost(problem, is_uniform);
  const bool is_implicit = time.scheme == Scheme::implicit_steps ||
                           (time.scheme == Scheme::automatic && (!is_stable || is_slow));
  kind = is_implicit ? Kind::implicit_steps : Kind::explicit_steps;
  step = is_implicit ? time.step : seeing_step;
  if (!step) return;

  if (time.end / *step > most_steps) {
    throw InputError(time.step_origin + ": steps of " + brief(*step) +
                     " s would number more than " + brief(most_steps));
  }
  Count total = 0;
  double last = 0;
  for (const double stop : problem.stop_times()) {
    while (last < stop) {
      const double next = is_implicit ? problem.next_series_row(last, stop) : stop;
      total += steps_across(next - last, *step);
      last = next;
    }
  }
  steps = total;
}

std::string Plan::name() const {
  if (kind == Kind::steady) return "steady";
  return kind == Kind::explicit_steps ? "explicit" : "implicit";
}

}  // namespace nijimi::diffusion
