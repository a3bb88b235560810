#pragma once

#include <optional>

#include "grid/grid.hpp"

namespace nijimi::plot {

// The plane where a coordinate has one value. Over terrain, z is the true height.
struct Slice {
  int axis;
  double at;
};

// The line or plane of a grid that a picture shows, and the cells that it takes its samples from.
class View {
 public:
  // By default, a 3-D grid is sliced half way along z, or along y if z is height.
  View(const Grid& grid, bool is_on_ground, const std::optional<Slice>& slice);

  const Grid& grid() const { return grid_; }
  bool is_curve() const { return is_curve_; }
  bool is_aloft() const { return is_aloft_; }
  // The grid's axis that runs across the picture, 0, or up it, 1.
  int axis(int direction) const { return axes_[direction]; }
  int pixels(int direction) const { return pixels_[direction]; }
  std::string describe_slice() const;

  // At most one for each pixel.
  const Box& samples() const { return samples_; }
  // None under the ground.
  std::optional<Cell> cell_of(const Cell& sample) const;

 private:
  Grid grid_;
  bool is_aloft_, is_curve_, is_sliced_;
  Cell axes_{0, 1, 2};
  std::optional<double> slice_at_;
  std::array<int, 2> pixels_{};
  Box samples_{{0, 0, 0}, {1, 1, 1}};
};

}  // namespace nijimi::plot
