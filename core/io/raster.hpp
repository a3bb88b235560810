#pragma once

#include <memory>
#include <optional>

#include "base/box.hpp"
#include "io/file.hpp"

namespace nijimi::io {

// Where a map lies.
struct Georeference {
  std::array<double, 2> origin;  // the corner with the smallest x and y
  std::array<double, 2> spacing;
  std::string coordinate_system;
  std::string fault;  // why these are not metres along x and y; empty if they are
};

// An array of numbers in a file, read as needed and fastest in the order of visit_cells().
// Whatever the format, row 0 is the smallest y.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual double at(const Cell& cell) = 0;

  int dimensions = 0;
  Cell cells{1, 1, 1};
  std::optional<Georeference> place;
  bool has_gaps = false;  // NaN marks a cell outside the domain, and is no fault
};

// Opens .npy, .png, TIFF, an ESRI ASCII grid, or the last frame of a result file (.h5).
// A flood's result has several fields: `quantity` names one, or is empty if none would do.
std::shared_ptr<Raster> open_raster(const Path& path,
                                    const std::optional<std::string>& quantity = std::nullopt);

}  // namespace nijimi::io
