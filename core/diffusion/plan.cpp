#include "diffusion/plan.hpp"

#include <cmath>

#include "base/error.hpp"

namespace nijimi::diffusion {
namespace {

constexpr double most_steps = 1e14;

double default_explicit_step(const DiffusionCase& problem, double end, double stable_step) {
  const bool is_driven = problem.any_value([](const Value& value) { return value.varies_in_time; });
  // Where conduction is slow, a stable step can be too long to see what drives the case.
  double step = std::min(0.9 * stable_step, is_driven ? end / 1000 : end);
  const auto& rows = problem.series_times;
  for (std::size_t n = 1; n < rows.size(); ++n) {
    if (rows[n] > std::max(rows[n - 1], 0.0) && rows[n - 1] < end) {
      step = std::min(step, std::max((rows[n] - rows[n - 1]) / 4, end / 1e6));
    }
  }
  return step;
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
  const bool is_slow = !time.step && time.end / explicit_step > implicit_cost(problem, is_uniform);
  const bool is_implicit = time.scheme == Scheme::implicit_steps ||
                           (time.scheme == Scheme::automatic && (!is_stable || is_slow));
  kind = is_implicit ? Kind::implicit_steps : Kind::explicit_steps;
  step = is_implicit ? time.step : explicit_step;
  if (!step) return;

  if (time.end / *step > most_steps) {
    throw InputError(time.step_origin + ": steps of " + brief(*step) +
                     " s would number more than " + brief(most_steps));
  }
  Count total = 0;
  double last = 0;
  for (const double stop : problem.stop_times())
    total += steps_across(stop - std::exchange(last, stop), *step);
  steps = total;
}

std::string Plan::name() const {
  if (kind == Kind::steady) return "steady";
  return kind == Kind::explicit_steps ? "explicit" : "implicit";
}

}  // namespace nijimi::diffusion
