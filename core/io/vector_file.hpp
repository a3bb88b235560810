#pragma once

// Lines and polygons from a GeoPackage, a Shapefile or GeoJSON, through GDAL.

#include <vector>

#include "grid/grid.hpp"
#include "io/file.hpp"

namespace nijimi::io {

// A line, or a polygon's outline and then its holes. A height that is not given is NaN.
struct Shape {
  std::vector<std::vector<Point>> paths;
  bool is_polygon = false;
  std::vector<double> attributes;  // those that were asked for
};

struct LayerChoice {
  std::string name;  // empty for the only one
  std::vector<std::string> attributes;
  std::string coordinate_system;  // to convert to; empty if unknown
};

struct Layer {
  std::vector<Shape> shapes;
  bool is_in_degrees = false;  // still, as there was no system to convert them to
  std::vector<Path> sidecars;
};

Layer read_layer(const Path& path, const LayerChoice& choice);

}  // namespace nijimi::io
