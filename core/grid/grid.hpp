#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "grid/geometry.hpp"

namespace nijimi {

// A geometry on the host, which owns its faces and can find places in them.
class Grid : public Geometry {
 public:
  static constexpr int most_cells_per_axis = 1'000'000'000;
  static constexpr Count most_cells = Count{1} << 50;

  // If so, the last axis is height, from 0 to a lid, and its levels follow the ground.
  bool has_height = false;
  std::shared_ptr<const std::vector<double>> elevations;  // of each column; none if all are 0

  int vertical() const { return dimensions - 1; }
  double lid() const { return size[vertical()]; }
  std::string axis_name(int axis) const {
    return std::string(axis_names[has_height && axis == vertical() ? 2 : axis]);
  }
  // The lowest layer of some cells, which is where a field on the ground has its values.
  Box ground_of(const Box& some) const { return some.with_range(vertical(), 0, 1); }
  double elevation(int i, int j) const {
    return elevations ? (*elevations)[(dimensions == 3 ? Count{j} * cells[0] : 0) + i] : 0;
  }
  // The true height, over some ground, of a place measured in levels; and the reverse.
  double height(double ground, double level) const {
    const double flat = coordinate(vertical(), level);
    return flat + ground * (1 - flat / lid());
  }
  double level_at(double ground, double height) const;

  // Grades an axis, whose cells, size and origin follow. Refuses faces that do not increase.
  void set_faces(int axis, std::vector<double> coordinates);

  std::vector<double> faces_along(int axis) const;
  std::vector<double> centres_along(int axis) const;

  // The same, with each cell cut into so many along each of the grid's axes.
  Grid subdivided(int parts) const;

  // The index of the narrowest cell along each axis, and its widths.
  const Cell& narrowest_cell() const { return narrowest_; }
  Point least_widths() const {
    return {width(0, narrowest_[0]), width(1, narrowest_[1]), width(2, narrowest_[2])};
  }

  // A point's place, measured in cells and kept within the grid. On a face it is exactly whole.
  Point in_cells(const Point& point) const;

  // One cell, or more if the point is on a face, an edge or a corner.
  Box cells_touching(const Point& point) const;

  // The cells whose centres lie between two corners. One on the edge is in, despite round-off.
  Box cells_between(const Point& min, const Point& max) const;

  bool holds(const Point& point) const;

  // `count` along the grid's own dimensions, and 0 along the missing ones.
  Cell margin(int count) const {
    return {count, dimensions > 1 ? count : 0, dimensions > 2 ? count : 0};
  }

  // The box whose sides are walls: it has no end along a periodic axis.
  Box walled_box() const {
    constexpr int endless = 1 << 20;
    return box().grown({periodic[0] ? endless : 0, periodic[1] ? endless : 0,  //
                        periodic[2] ? endless : 0});
  }

  // Of a total, which is for each metre along a missing dimension: "W/m" for "W" in a plane.
  std::string unit_of_total(const std::string& unit) const {
    const int missing = 3 - dimensions - static_cast<int>(coordinates);
    return unit + (missing == 0 ? "" : missing == 1 ? "/m" : "/m2");
  }

  std::string describe(const Point& point) const;
  std::string describe_cells() const;

 private:
  std::array<std::shared_ptr<const std::vector<double>>, 3> own_faces_;
  Cell narrowest_{};
};

}  // namespace nijimi
