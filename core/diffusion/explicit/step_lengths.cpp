// Diffusion forgets. Of a disturbance that lies n forward Euler steps back, the error that is left
// is at most about 0.3 / n, whatever its shape. So accuracy at an output needs enough steps since
// the start, and since each change in what drives the case, in proportion to that change.

#include "diffusion/explicit/step_lengths.hpp"

#include "base/scramble.hpp"

namespace nijimi::diffusion {
namespace {

// Within a step, a nonlinear forcing may change by this part of its scale.
constexpr double most_nonlinear_swing = 0.1;

struct StepLimit {
  double from;
  double step;
};

// Before an output, in order of time. Each holds until the next, and is shorter than the last.
std::vector<StepLimit> accuracy_limits(const TimeCourse& course, double output, double longest,
                                       double stable_step, double fineness) {
  // Squared, so that the error falls as that of the cells does.
  const double steps_since_start = 400 * fineness * fineness;
  const double steps_since_change = 250 * fineness * fineness;
  // So short a step is accurate even for the fastest mode.
  const double shortest = std::min(longest, stable_step / steps_since_start);
  std::vector<StepLimit> limits{{0, std::clamp(output / steps_since_start, shortest, longest)}};
  const double first_age = std::min(output, steps_since_change * limits[0].step);
  for (double age = first_age; limits.back().step > shortest; age /= 2) {
    // The spans of age overlap by 1%, so that no jump hides between two.
    const double from = std::max(output - 1.01 * age, 0.0);
    const double swing = course.swing({from, output});
    if (swing * steps_since_change < 1) break;
    const bool is_last = age <= steps_since_change * shortest;
    const double own = is_last ? swing : course.swing({from, output - age / 2});
    const double step = std::max(age / (steps_since_change * own), shortest);
    if (step < 0.9 * limits.back().step) limits.push_back({output - age, step});
    if (is_last) break;
  }
  return limits;
}

// Radiation and tables are nonlinear, so a forcing's mean over a step cannot stand for it if it
// swings much within the step. This halves the step until few trial steps, spread over the run, see
// such a swing. It catches cycles that are too many to have knots.
double resolving_nonlinear(const TimeCourse& course, const Period& run, double step) {
  constexpr int tries = 256;
  while (step > 1e-12 * run.to) {
    int changes = 0;
    for (int n = 0; n < tries && changes <= tries / 16; ++n) {
      const double from = as_fraction(scramble(n)) * std::max(run.to - step, 0.0);
      if (course.nonlinear_swing({from, std::min(from + step, run.to)}) > most_nonlinear_swing)
        ++changes;
    }
    if (changes <= tries / 16) break;
    step /= 2;
  }
  return step;
}

}  // namespace

Count count_steps(const std::vector<EqualSteps>& spans) {
  Count total = 0;
  for (const EqualSteps& span : spans) total += span.count;
  return total;
}

double longest_explicit_step(const Time& time, double stable_step) {
  return time.step.value_or(std::min(0.9 * stable_step, time.end));
}

std::vector<EqualSteps> lay_explicit_steps(const Case& problem, const TimeCourse& course,
                                           double stable_step) {
  const Time time = problem.time.value_or(Time{});
  const double longest =
      resolving_nonlinear(course, problem.whole_run(), longest_explicit_step(time, stable_step));
  const std::vector<double> knots = course.sharp_knots(longest);
  std::vector<EqualSteps> spans;
  double now = 0;
  for (const double output : problem.output_times()) {
    if (output == 0) continue;
    auto limits = time.step ? std::vector<StepLimit>{{0, longest}}
                            : accuracy_limits(course, output, longest, stable_step, time.fineness);
    limits.push_back({output, 0});
    for (std::size_t n = 1; n < limits.size(); ++n) {
      const double until = limits[n].from;
      while (now < until) {
        const double next = next_between(knots, now, until);
        const Count for_swing =
            std::llround(course.nonlinear_swing({now, next}) / most_nonlinear_swing);
        spans.push_back(
            {{now, next}, std::max(steps_across(next - now, limits[n - 1].step), for_swing)});
        now = next;
      }
    }
  }
  return spans;
}

}  // namespace nijimi::diffusion
