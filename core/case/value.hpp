#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/period.hpp"
#include "formula/enclosure.hpp"
#include "formula/formula.hpp"
#include "grid/grid.hpp"

namespace nijimi {

class Series;

// A quantity that may differ from place to place and from time to time. It is a formula, a series,
// one number for each cell, or else the constant.
struct Value {
  struct Floor {
    double least = -formula::infinity;
    const char* complaint = "";
  };
  struct Ceiling {
    double most = formula::infinity;
    const char* complaint = "";
  };

  double constant = 0;
  std::shared_ptr<const formula::Formula> formula;
  std::shared_ptr<const Series> series;
  std::function<double(const Cell&)> by_cell;  // the host's threads call it at once
  bool varies_in_space = false;
  bool varies_in_time = false;
  Floor floor;
  Ceiling ceiling;
  std::optional<Box> support;  // if given, the value is 0 outside it
  std::string origin;          // file, line and key, for messages

  Value() = default;
  explicit Value(double number) : constant(number) {}

  static Value of_cell(std::function<double(const Cell&)> value_of) {
    Value value;
    value.varies_in_space = true;
    value.by_cell = std::move(value_of);
    return value;
  }

  bool is_constant() const { return !varies_in_space && !varies_in_time; }
  bool is_zero() const { return is_constant() && constant == 0; }
  bool varies_in_space_and_time() const { return varies_in_space && varies_in_time; }

  double unchecked(const Cell& cell, const Point& point, double time) const;

  // These throw, naming the time and place, rather than give a number that will not do.
  double at(const Grid& grid, const Cell& cell, const Point& point, double time) const;
  double in_cell(const Grid& grid, const Cell& cell, double time) const {
    return at(grid, cell, grid.centre(cell), time);
  }
  double over_face(const Grid& grid, const Cell& cell, int side, double time) const;
  // Of a value that is the same everywhere.
  double mean(const Grid& grid, const TimeAverage& when) const;

  // A bound on how much it changes in a period, at any place on a side or else in the grid.
  double swing(const Grid& grid, int side, const Period& period) const;

  // Given a mean round a point that is not finite or is below the floor, throws with the cause. It
  // returns if only the error in finding the mean has taken it below the floor.
  void answer_for(double mean, const Grid& grid, const Cell& cell, const Point& point,
                  const Period& period) const;

  [[noreturn]] void refuse(const std::string& why, const Grid& grid, const Point& point,
                           double time) const;
};

// A formula in x, y, z and t.
Value formula_value(const std::string& formula, const Grid& grid);
Value formula_value(const formula::Expression& expression);

// Some cells over a period. With a side from 0 up, only their faces on that side.
constexpr formula::Extent extent_of(const Geometry& grid, const Box& cells, int side,
                                    const Period& period) {
  formula::Extent extent{{0, 0, 0, period.from}, {0, 0, 0, period.to}};
  for (int axis = 0; axis < 3; ++axis) {
    extent.lo[axis] = grid.coordinate(axis, side == 2 * axis + 1 ? cells.hi[axis] : cells.lo[axis]);
    extent.hi[axis] = grid.coordinate(axis, side == 2 * axis ? cells.lo[axis] : cells.hi[axis]);
  }
  return extent;
}
inline constexpr int no_side = -1;

// Of a formula that has only t.
formula::Mean mean_in_time(const formula::Formula& formula, const Period& period);

}  // namespace nijimi
