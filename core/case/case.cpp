#include "case/case.hpp"

#include <cmath>

namespace nijimi {

std::vector<double> Case::output_times() const {
  if (!time) return {0};
  const double every = output.every.value_or(time->end);
  std::vector<double> times;
  for (Count n = 0; n < steps_across(time->end, every); ++n) {
    times.push_back(static_cast<double>(n) * every);
  }
  times.push_back(time->end);
  return times;
}

Count steps_across(double span, double step) {
  const double steps = span / step;
  return std::max<Count>(std::llround(std::ceil(steps - std::min(1e-9 * steps, 1e-3))), 1);
}

}  // namespace nijimi
