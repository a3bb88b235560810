#pragma once

#include "io/attributes.hpp"
#include "io/picture.hpp"

namespace nijimi::io {

inline constexpr const char* reprojection_advice =
    "; reproject it to a local system in metres, with gdalwarp -t_srs for one";

// A map's coordinate system, through GDAL.
class CoordinateSystem {
 public:
  // From WKT of any dialect, or an old-style .prj.
  CoordinateSystem(const std::string& text, const Path& source);

  const std::string& height_unit() const { return height_unit_; }  // empty if not stated
  bool is_downward() const { return is_downward_; }
  const std::string& horizontal_wkt() const { return horizontal_wkt_; }
  bool is_in_degrees() const;
  // Of x and y: 1 for metres.
  double metres_per_unit() const;

  // Converts x and y to another system. Points that have no place in it become infinite. A local
  // system says nothing of where it lies, so it changes nothing.
  void reproject(std::span<Point> points, const CoordinateSystem& to) const;

  // Why x and y are not metres on the ground, all over a map; empty if they are.
  std::string fault_over(const Georeference& place, const Cell& cells) const;

 private:
  std::shared_ptr<void> system_;
  std::string height_unit_, horizontal_wkt_;
  bool is_downward_ = false;
};

// The attributes of a grid mapping by the CF conventions. If those do not know its projection,
// there is only the WKT.
Attributes grid_mapping(const std::string& wkt);

// Adds what GDAL has noted in a .aux.xml file.
void read_gdal_notes(const Path& path, Tags& tags);

}  // namespace nijimi::io
