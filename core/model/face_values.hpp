#pragma once

#include "model/cell_means.hpp"

namespace nijimi {

// A value that varies in space, on some faces of this rank's cells.
class FaceValues {
 public:
  struct Face {
    Cell cell;
    int side;
  };

  // Faces that are all on one side of the grid can take the mean over each. Otherwise they take
  // the value at each one's centre. A file gives that in the cell beyond, if there is one.
  FaceValues(const Case& problem, const Value& value, const std::vector<Face>& faces,
             const Box& block, int averaged_side = no_side);

  // By face. Refuses a value that will not do.
  const Array<double>& over(const TimeAverage& when);

 private:
  const Grid& grid_;
  const Value& value_;
  Array<Face> faces_;
  Array<double> values_;
  std::optional<DeviceFormula> at_centres_;
  std::optional<CellMeans> means_;
};

}  // namespace nijimi
