#pragma once

// What PNG, TIFF and ASCII grids share: rows from the top, and tags in the file or beside it.

#include <functional>

#include "io/raster.hpp"

namespace nijimi::io {

// GDAL's: x at the top left corner, its change along a row and down a column; then the same for y.
using GeoTransform = std::array<double, 6>;

struct Tags {
  std::optional<GeoTransform> transform;
  std::string coordinate_system;  // as WKT, or as an old-style .prj
  std::string unit;
  Conversion unpacked;
  std::optional<double> no_data;
  bool is_downward = false;

  // Adds what netCDF's conventions say, given a way to look up an item; empty if there is none.
  void add_items(const std::function<std::string(const char*)>& item);
};

// Gives a raster the place that its caller's array states, if any.
void take_place(Raster& raster, const StandIn& array, const Path& name);

class Picture : public Raster {
 public:
  double stored(const Cell& cell) final;

 protected:
  virtual double pixel(const Cell& place) = 0;

  // Once `cells` is set. A world file, a .prj and a .msk give what the tags lack.
  void take_tags(const Path& path, Tags tags);

  // The file with this name's stem and another extension, in either case. It is noted as a sidecar.
  std::optional<Path> find_sidecar(const Path& path, const std::string& extension);
  // The same for name.tif.aux.xml and the like.
  std::optional<Path> find_suffixed(const Path& path, const std::string& suffix) {
    return find_sidecar(path.string() + ".", suffix);
  }

 private:
  bool is_top_first_ = true;
  std::optional<double> no_data_;
  std::shared_ptr<Raster> mask_;
};

}  // namespace nijimi::io
