#pragma once

// Points as vectors, and boxes in space. Along a missing dimension, every coordinate is 0.

#include <cmath>
#include <limits>

#include "grid/geometry.hpp"

namespace nijimi {

constexpr Point operator+(const Point& a, const Point& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
constexpr Point operator-(const Point& a, const Point& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
constexpr Point operator*(double factor, const Point& a) {
  return {factor * a[0], factor * a[1], factor * a[2]};
}
constexpr double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
constexpr Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double norm(const Point& a) { return std::sqrt(dot(a, a)); }
inline Point direction(const Point& a) { return norm(a) > 0 ? 1 / norm(a) * a : a; }

constexpr Point with_coordinate(Point point, int axis, double value) {
  point[axis] = value;
  return point;
}
constexpr Point unit_along(int axis) { return with_coordinate({}, axis, 1); }

// The side that a direction points most towards.
inline int side_towards(const Point& way) {
  int axis = 0;
  for (const int other : {1, 2}) {
    if (std::abs(way[other]) > std::abs(way[axis])) axis = other;
  }
  return 2 * axis + (way[axis] > 0 ? 1 : 0);
}

// It starts empty.
struct Bounds {
  static constexpr double endless = std::numeric_limits<double>::infinity();
  Point lo{endless, endless, endless};
  Point hi{-endless, -endless, -endless};

  static constexpr Bounds of(const Geometry& grid, const Box& cells) {
    Bounds bounds;
    for (int axis = 0; axis < 3; ++axis) {
      bounds.lo[axis] = grid.coordinate(axis, cells.lo[axis]);
      bounds.hi[axis] = grid.coordinate(axis, cells.hi[axis]);
    }
    return bounds;
  }

  constexpr double width(int axis) const { return hi[axis] - lo[axis]; }
  constexpr Point centre() const { return lo + 0.5 * (hi - lo); }
  constexpr bool overlaps(const Bounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (other.hi[axis] < lo[axis] || hi[axis] < other.lo[axis]) return false;
    }
    return true;
  }
  constexpr Point nearest_to(Point point) const {
    for (int axis = 0; axis < 3; ++axis) point[axis] = std::clamp(point[axis], lo[axis], hi[axis]);
    return point;
  }
  constexpr bool contains(const Point& point) const { return overlaps({point, point}); }
  // A bit of `index` for each axis chooses its upper end.
  constexpr Point corner(int index) const {
    return {index % 2 == 0 ? lo[0] : hi[0], index / 2 % 2 == 0 ? lo[1] : hi[1],
            index / 4 == 0 ? lo[2] : hi[2]};
  }
  constexpr Bounds with_range(int axis, double from, double to) const {
    return {with_coordinate(lo, axis, from), with_coordinate(hi, axis, to)};
  }

  constexpr void add(const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      lo[axis] = std::min(lo[axis], point[axis]);
      hi[axis] = std::max(hi[axis], point[axis]);
    }
  }
};

}  // namespace nijimi
