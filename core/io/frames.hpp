#pragma once

#include "base/period.hpp"
#include "io/raster.hpp"

namespace nijimi::io {

// A map that changes in time, read a frame at a time.
class Frames {
 public:
  virtual ~Frames() = default;

  // In the order of Box::position. Row 0 is the smallest y, and a cell without data is NaN.
  virtual std::vector<double> read(Count frame, const Box& box) const = 0;

  Cell cells{1, 1, 1};
  Georeference place;
  std::string unit;
  double resolution = 0;  // of the values, if they are packed
  bool is_result = false;

  // Such as "s" or "hours since 2024-06-01". A map that does not change has no times.
  std::string time_unit;
  std::vector<double> times;
  std::vector<Period> bounds;  // of each frame, if the file gives them
};

// A field of a result, or a variable of a netCDF file. With no name, it is a result's rainfall or
// the file's only map.
std::shared_ptr<Frames> open_frames(const Path& path, const std::string& variable);

// By the CF conventions, through GDAL.
std::shared_ptr<Frames> open_netcdf(const Path& path, const std::string& variable);

}  // namespace nijimi::io
