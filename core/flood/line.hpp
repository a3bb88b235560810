#pragma once

// Lines on the map, and where they meet the grid.

#include <tuple>
#include <vector>

#include "base/sum.hpp"
#include "grid/grid.hpp"

namespace nijimi::flood {

inline double distance_in_plan(const Point& a, const Point& b) {
  const double x = a[0] - b[0];
  const double y = a[1] - b[1];
  return std::sqrt(x * x + y * y);
}

struct PathPoint {
  Point at;       // its third coordinate is the line's height there
  Point heading;  // a unit vector

  // The cosine between a side's outward normal and the line's right-hand normal.
  double rightward(int side) const {
    return direction_of(side) * (axis_of(side) == 0 ? heading[1] : -heading[0]);
  }
};

class Line {
 public:
  explicit Line(const std::vector<Point>& points = {});

  const std::vector<Point>& points() const { return points_; }
  double distance_to(std::size_t point) const { return distances_[point]; }
  double length() const { return distances_.empty() ? 0 : distances_.back(); }

  PathPoint at(double along) const;

  // How far along it the nearest point lies. That is below 0 or above the length beyond its ends.
  double project(const Point& point) const;
  double distance_from(const Point& point) const;

  // How far along it another line crosses it, and whether from its left to its right.
  std::vector<std::pair<double, bool>> crossings_by(const Line& other) const;

 private:
  static constexpr std::size_t chunk = 32;

  std::vector<std::array<Extremes, 2>> bounds_;  // of each chunk of segments
  std::vector<Point> points_;
  std::vector<double> distances_;
};

using Lines = std::vector<Line>;

// A GIS holds a long line in pieces, each drawn either way. This joins those whose ends are within
// `gap`, in the direction of the first.
Lines joined(const Lines& pieces, double gap);

// A face of a cell. That cell may lie just beyond the grid.
struct Face {
  Cell cell;
  int side;

  Face reversed() const { return {across(cell, side), side ^ 1}; }
  bool operator<(const Face& other) const {
    return std::tie(cell, side) < std::tie(other.cell, other.side);
  }
};

struct Crossing {
  Face face;  // x_max or y_max of its cell
  double along;
  PathPoint place;
};

// Where a line passes between the centres of two cells. No path from cell to cell gets round them.
std::vector<Crossing> crossings_of(const Line& line, const Grid& grid);

// The cells that lines pass through, each once.
std::vector<Cell> cells_along(const Lines& lines, const Grid& grid);

}  // namespace nijimi::flood
