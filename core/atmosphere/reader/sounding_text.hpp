#pragma once

// Soundings as WRF's and CM1's input_sounding, and as the University of Wyoming's text.

#include <array>
#include <string_view>
#include <vector>

namespace nijimi::atmosphere {

// One quantity at rising heights.
struct Curve {
  std::vector<double> heights, values;

  bool empty() const { return heights.empty(); }
  void add(double height, double value) {
    heights.push_back(height);
    values.push_back(value);
  }
  // Linear between them, and held beyond.
  double at(double height) const;
};

// In SI units. It starts at the first height of `theta`.
struct Sounding {
  double pressure = 0;  // there
  Curve theta, vapour;
  std::array<Curve, 2> wind;
  bool is_observed = false;
  double last_humidity = 0;  // of an observed one, where its vapour ends
};

// Its complaints name a line, but not the file.
Sounding parse_sounding(std::string_view text);

}  // namespace nijimi::atmosphere
