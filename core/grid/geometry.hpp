#pragma once

#include <array>
#include <numbers>
#include <string_view>

#include "base/box.hpp"

namespace nijimi {

using Point = std::array<double, 3>;

// Sides are numbered x_min, x_max, y_min, y_max, z_min, z_max.
inline constexpr int side_count = 6;
inline constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
inline constexpr std::array<std::string_view, side_count> side_names{"x_min", "x_max", "y_min",
                                                                     "y_max", "z_min", "z_max"};
constexpr int axis_of(int side) { return side / 2; }
constexpr int direction_of(int side) { return side % 2 == 0 ? -1 : 1; }
constexpr Cell across(const Cell& cell, int side) {
  return shifted(cell, axis_of(side), direction_of(side));
}

// The layer of a box's cells that lies along one of its sides.
constexpr Box layer_at(const Box& box, int side) {
  const int axis = axis_of(side);
  const int index = direction_of(side) < 0 ? box.lo[axis] : box.hi[axis] - 1;
  return box.with_range(axis, index, index + 1);
}

// Where a field has its values. One on faces has, at a cell's index, the value on its lower face.
enum class Place { x_faces, y_faces, z_faces, centres };

// The indices of a field's values on some cells. `is_closed` says, by axis, whether the upper faces
// of the last cells are among them.
constexpr Box indices_at(Place place, Box cells, const std::array<bool, 3>& is_closed) {
  const int axis = static_cast<int>(place);
  if (place != Place::centres && is_closed[axis]) ++cells.hi[axis];
  return cells;
}

// In the last two, x is the radius, and a cell goes all the way round.
enum class Coordinates { cartesian, cylindrical, spherical };

// Where the faces of the whole domain lie, and the lengths, areas and volumes that follow. Kernels
// may hold one; see DeviceGeometry. A missing dimension is one cell, one metre deep.
struct Geometry {
  int dimensions = 1;
  Cell cells{1, 1, 1};
  Point size{1, 1, 1};
  Point origin{0, 0, 0};
  std::array<bool, 3> periodic{};
  // Along a graded axis, one more than the cells. Equal cells need no list.
  std::array<const double*, 3> faces{};
  Coordinates coordinates = Coordinates::cartesian;

  constexpr bool is_graded(int axis) const { return faces[axis] != nullptr; }
  constexpr bool is_graded() const { return is_graded(0) || is_graded(1) || is_graded(2); }
  constexpr bool has_equal_cells() const {
    return !is_graded() && coordinates == Coordinates::cartesian;
  }

  constexpr Box box() const { return {{0, 0, 0}, cells}; }
  constexpr Box box(Place place) const {
    return indices_at(place, box(), {!periodic[0], !periodic[1], !periodic[2]});
  }

  // Of the mean cell, taken as Cartesian, and so of every one if they are equal.
  constexpr double spacing(int axis) const { return size[axis] / cells[axis]; }
  constexpr double cell_volume() const { return spacing(0) * spacing(1) * spacing(2); }

  // The coordinate of a place measured in cells. Along a missing dimension it is 0.
  constexpr double coordinate(int axis, double index) const {
    if (!is_graded(axis)) return axis < dimensions ? origin[axis] + index * spacing(axis) : 0;
    const int face = std::clamp(static_cast<int>(index), 0, cells[axis]);
    return faces[axis][face] + (index - face) * width(axis, face);
  }
  constexpr Point centre(const Cell& cell) const {
    return {coordinate(0, cell[0] + 0.5), coordinate(1, cell[1] + 0.5),
            coordinate(2, cell[2] + 0.5)};
  }
  constexpr Point face_centre(const Cell& cell, int side) const {
    Point point = centre(cell);
    point[axis_of(side)] = coordinate(axis_of(side), cell[axis_of(side)] + side % 2);
    return point;
  }

  // A cell beyond a wall mirrors the last one.
  constexpr double width(int axis, int index) const {
    if (!is_graded(axis)) return spacing(axis);
    index = periodic[axis] ? wrap(index, cells[axis]) : std::clamp(index, 0, cells[axis] - 1);
    return faces[axis][index + 1] - faces[axis][index];
  }
  // From a cell's centre to its neighbour's.
  constexpr double distance(const Cell& cell, int side) const {
    const int axis = axis_of(side);
    return (width(axis, cell[axis]) + width(axis, cell[axis] + direction_of(side))) / 2;
  }
  // What going round multiplies a Cartesian measure by, in the mean between two values of x.
  constexpr double girth(double from, double to) const {
    if (coordinates == Coordinates::cartesian) return 1;
    return coordinates == Coordinates::cylindrical
               ? std::numbers::pi * (from + to)
               : 4 * std::numbers::pi / 3 * (from * from + from * to + to * to);
  }
  constexpr double girth_between_faces(int first, int last) const {
    if (coordinates == Coordinates::cartesian) return 1;
    return girth(coordinate(0, first), coordinate(0, last));
  }
  constexpr double area(const Cell& cell, int side) const {
    const int first = (axis_of(side) + 1) % 3;
    const int second = (axis_of(side) + 2) % 3;
    return width(first, cell[first]) * width(second, cell[second]) *
           girth_between_faces(cell[0] + (side == 1 ? 1 : 0), cell[0] + (side == 0 ? 0 : 1));
  }
  constexpr double volume(const Cell& cell) const {
    return width(0, cell[0]) * width(1, cell[1]) * width(2, cell[2]) *
           girth_between_faces(cell[0], cell[0] + 1);
  }

  constexpr Cell wrapped(Cell cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) cell[axis] = wrap(cell[axis], cells[axis]);
    }
    return cell;
  }
};

}  // namespace nijimi
