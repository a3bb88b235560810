#pragma once

#include <memory>
#include <string>
#include <vector>

#include "grid/geometry.hpp"

namespace nijimi::shape {

class Shape;

// A shape as plain values, which a result can keep.
struct Recipe {
  enum class Kind { box, ball, cylinder, mesh, formula };

  Kind kind = Kind::box;
  std::vector<Point> points{};  // two corners, a centre, two ends, or three for each triangle
  double radius = 0;
  std::string formula{};
};

std::shared_ptr<const Shape> make_shape(const Recipe& recipe, const Geometry& grid);

}  // namespace nijimi::shape
