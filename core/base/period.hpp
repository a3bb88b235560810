#pragma once

#include <vector>

namespace nijimi {

// A span of time, or an instant.
struct Period {
  double from = 0;
  double to = 0;

  static constexpr Period at(double time) { return {time, time}; }
  constexpr double length() const { return to - from; }
  constexpr double middle() const { return from + length() / 2; }
};

// How a scheme reads what varies in time: as a sum of its means over periods.
struct TimeAverage {
  struct Part {
    Period period;
    double weight;
  };
  std::vector<Part> parts;

  TimeAverage(const Period& period) : parts{{period, 1}} {}

  // At some part of the way along the straight line that has the right mean over each half.
  TimeAverage(const Period& period, double part)
      : parts{{{period.from, period.middle()}, 1.5 - 2 * part},
              {{period.middle(), period.to}, 2 * part - 0.5}} {}

  Period whole() const { return {parts.front().period.from, parts.back().period.to}; }
};

}  // namespace nijimi
