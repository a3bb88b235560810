#pragma once

#include <memory>
#include <optional>

#include "base/per_thread.hpp"
#include "grid/grid.hpp"
#include "io/file.hpp"
#include "io/missing.hpp"
#include "io/unit.hpp"

namespace nijimi::io {

// Where a map or a result lies.
struct Georeference {
  Point origin;   // the lowest corner
  Point spacing;  // 0 where only the centre of a single cell is known, which is then the origin
  int dimensions;
  std::string coordinate_system;
  std::string fault;                // why these are not metres along x and y; empty if they are
  bool is_fault_of_system = false;  // so it can be reprojected
  std::array<std::vector<double>, 3> faces{};  // of a result on a graded grid
  std::vector<std::vector<double>> centres{};  // of a caller's array
  bool is_even = true;                         // or else only those say where it lies

  double face(int axis, int index) const {
    return faces[axis].empty() ? origin[axis] + index * spacing[axis] : faces[axis][index];
  }
};

// An array of numbers in a file, read as needed and fastest in the order of visit_cells().
// Whatever the format, row 0 is the smallest y. A cell without data is NaN. The threads of
// parallel/host_threads.hpp may read it at once.
class Raster {
 public:
  virtual ~Raster() = default;

  virtual double stored(const Cell& cell) = 0;
  double at(const Cell& cell) { return unpacked(stored(cell)); }

  int dimensions = 0;
  Cell cells{1, 1, 1};
  Conversion unpacked;
  std::optional<Georeference> place;
  Point voxel{1, 1, 1};        // the proportions of a scan's cells
  std::string unit;            // of the values; empty if not stated
  std::string height_unit;     // that the coordinate system gives heights
  bool is_downward = false;    // heights are measured downwards
  std::vector<Path> sidecars;  // the other files that describe it
};

// The part of a raster that one thread has in memory.
struct LoadedCells {
  Box box;
  std::vector<double> values;
};

// Opens .npy, .png, TIFF, an ESRI ASCII grid, or the last frame of a result file (.h5).
// Of a result with several fields, `quantity` names one, or is empty if none would do.
std::shared_ptr<Raster> open_raster(const Path& path,
                                    const std::optional<std::string>& quantity = std::nullopt);

// Whether a stored number is a usual mark for no data. Many cliffs are 99 m high, and some 999.
inline bool may_be_mark(double value) {
  return (value <= -999 || value >= 9999) && is_usual_mark(value);
}

// Refuses a cell whose number may be a mark, if it is far from a neighbour's.
void require_no_mark(Raster& raster, const Cell& cell, const Path& path);

}  // namespace nijimi::io
