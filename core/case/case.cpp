#include "case/case.hpp"

#include <cmath>

namespace nijimi {

void Case::add_rows(const std::vector<double>& times) {
  series_times.insert(series_times.end(), times.begin(), times.end());
  for (std::size_t n = 1; n < times.size(); ++n) {
    const double gap = times[n] - times[n - 1];
    if (gap == 0) jumps.push_back(times[n]);
    // Steps land on jumps, so they cannot miss what lies between two.
    const bool is_fenced =
        n >= 2 && times[n - 2] == times[n - 1] && n + 1 < times.size() && times[n + 1] == times[n];
    if (gap > 0 && !is_fenced && times[n] > 0 && time && times[n - 1] < time->end)
      shortest_gap = std::min(shortest_gap, gap);
  }
  std::ranges::sort(series_times);
  std::ranges::sort(jumps);
}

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

std::vector<double> Case::stop_times() const {
  std::vector<double> stops = output_times();
  const double end = stops.back();
  std::copy_if(jumps.begin(), jumps.end(), std::back_inserter(stops),
               [&](double jump) { return jump > 0 && jump < end; });
  std::sort(stops.begin(), stops.end());
  stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
  stops.erase(stops.begin());
  return stops;
}

double Case::next_series_row(double after, double before) const {
  const double rounding = 1e-12 * before;
  const auto row = std::ranges::upper_bound(series_times, after + rounding);
  return row != series_times.end() && *row < before - rounding ? *row : before;
}

Count steps_across(double span, double step) {
  const double steps = span / step;
  return std::max<Count>(std::llround(std::ceil(steps - std::min(1e-9 * steps, 1e-3))), 1);
}

}  // namespace nijimi
