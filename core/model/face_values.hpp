#pragma once

#include "grid/device_geometry.hpp"
#include "model/cell_means.hpp"

namespace nijimi {

// A value that varies in space, on some faces of this rank's cells.
class FaceValues {
 public:
  struct Face {
    Cell cell;
    int side;
  };

  // A surface inside a cell may stand for the face, and is then read at a point.
  struct Spot {
    bool is_inside;
    Point at;
  };

  enum class Reading { at_centre, mean };

  // `grid_side` is the side of the grid that they are all on, if any. A file gives each face the
  // value in the cell beyond, if there is one.
  FaceValues(const Case& problem, Value value, const std::vector<Face>& faces, const Box& block,
             Reading reading, int grid_side = no_side, const std::vector<Spot>& spots = {});

  // By face. Refuses a value that will not do.
  const Array<double>& over(const TimeAverage& when);

 private:
  const Grid& grid_;
  DeviceGeometry geometry_;
  Value value_;
  Reading reading_;
  Array<Face> faces_;
  Array<Spot> spots_;  // by face, or empty
  Array<double> values_;
  std::optional<DeviceFormula> face_by_face_;
  std::optional<CellMeans> means_;
};

}  // namespace nijimi
