#pragma once

#include <memory>

#include "base/box.hpp"
#include "io/file.hpp"

namespace nijimi::io {

// An array of numbers in a file, read as needed and fastest in the order of visit_cells().
// Whatever the format, row 0 is the smallest y.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual double at(const Cell& cell) = 0;

  int dimensions = 0;
  Cell cells{1, 1, 1};
};

// Opens .npy, .png, .tif, .tiff, or the last frame of a result file (.h5).
std::shared_ptr<Raster> open_raster(const Path& path);

std::shared_ptr<Raster> open_tiff(const Path& path);

}  // namespace nijimi::io
