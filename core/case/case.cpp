#include "case/case.hpp"

#include <cmath>
#include <utility>

namespace nijimi {

std::vector<double> Case::output_times() const {
  if (!time) return {0};
  const double every = output.every.value_or(time->end);
  std::vector<double> times;
  for (Count n = 0; n < steps_across(time->end, every); ++n) {
    times.push_back(static_cast<double>(n) * every);
  }
  std::ranges::copy_if(output.times, std::back_inserter(times),
                       [&](double each) { return each > 0 && each < time->end; });
  times.push_back(time->end);
  return times;
}

double Case::output_interval() const {
  double shortest = output.every.value_or(INFINITY);
  double last = 0;
  for (const double each : output.times) {
    if (each > 0) shortest = std::min(shortest, each - std::exchange(last, each));
  }
  return shortest;
}

Count steps_across(double span, double step) {
  const double steps = span / step;
  return std::max<Count>(std::llround(std::ceil(steps - std::min(1e-9 * steps, 1e-3))), 1);
}

}  // namespace nijimi
