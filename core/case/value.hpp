#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/grid.hpp"

namespace nijimi {

// A quantity that may differ from place to place and from time to time. Evaluated on the host.
struct Value {
  double constant = 0;
  std::function<double(const Cell&, const Point&, double time)> varying;
  bool varies_in_space = false;
  bool varies_in_time = false;
  bool may_be_negative = true;
  bool is_series = false;      // linear in time between the case's series_times
  std::optional<Box> support;  // if given, the value is 0 outside it
  std::string origin;          // file, line and key, for messages

  Value() = default;
  explicit Value(double number) : constant(number) {}

  static Value of_cell(std::function<double(const Cell&)> value_of) {
    Value value;
    value.varies_in_space = true;
    value.varying = [value_of = std::move(value_of)](const Cell& cell, const Point&, double) {
      return value_of(cell);
    };
    return value;
  }

  std::string host_work_note() const {
    return origin +
           " varies in both space and time, so the host evaluates it in every cell at every step";
  }

  bool is_constant() const { return !varying; }
  bool is_zero() const { return is_constant() && constant == 0; }
  bool is_formula_in_time() const { return varies_in_time && !is_series; }
  bool varies_in_space_and_time() const { return varies_in_space && varies_in_time; }

  // Throws, naming the time and place, rather than give a number that is not finite.
  double at(const Grid& grid, const Cell& cell, const Point& point, double time) const {
    if (!varying) return constant;
    const double value = varying(cell, point, time);
    if (!std::isfinite(value)) refuse("is " + brief(value), grid, point, time);
    if (value < 0 && !may_be_negative) refuse("is negative", grid, point, time);
    return value;
  }
  double in_cell(const Grid& grid, const Cell& cell, double time) const {
    return varying ? at(grid, cell, grid.centre(cell), time) : constant;
  }

  [[noreturn]] void refuse(const std::string& why, const Grid& grid, const Point& point,
                           double time) const;
};

// A formula in x, y, z and t.
Value formula_value(const std::string& formula, const Grid& grid);

}  // namespace nijimi
