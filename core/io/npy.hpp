#pragma once

#include <span>

#include "io/raster.hpp"

namespace nijimi::io {

// Reads either order, either byte order, and booleans, integers and floats of any usual width.
std::shared_ptr<Raster> open_npy(const Path& path);

// An array of float64 or float32 that several ranks can write at once, a box each.
struct NpyLayout {
  int dimensions;
  Cell cells;
  bool is_single;

  // Leaves the values zero.
  void create(const Path& path) const;
  void write(File& file, const Box& box, std::span<const double> values) const;
};

}  // namespace nijimi::io
