#include "base/error.hpp"
#include "io/coordinate_system.hpp"
#include "io/frames.hpp"
#include "io/tiff.hpp"
#include "io/vector_file.hpp"

namespace nijimi::io {

void require_gdal(const Path& path) {
  throw InputError(path.string() + " needs GDAL, and this build has NIJIMI_GDAL=OFF");
}

std::shared_ptr<Raster> open_tiff(const Path& path) {
  require_gdal(path);
  return nullptr;
}

void write_geotiff(const Path& path, const Grid& /*grid*/, const std::string& /*coordinate_system*/,
                   const std::string& /*units*/, const RowSource& /*rows_of*/) {
  require_gdal(path);
}

CoordinateSystem::CoordinateSystem(const std::string& /*text*/, const Path& source) {
  require_gdal(source);
}

std::string CoordinateSystem::fault_over(const Georeference& /*place*/,
                                         const Cell& /*cells*/) const {
  return "needs GDAL";
}

bool CoordinateSystem::is_in_degrees() const { return false; }
double CoordinateSystem::metres_per_unit() const { return 1; }
void CoordinateSystem::reproject(std::span<Point> /*points*/,
                                 const CoordinateSystem& /*to*/) const {}

std::shared_ptr<Frames> open_netcdf(const Path& path, const std::string& /*variable*/) {
  require_gdal(path);
  return nullptr;
}

Layer read_layer(const Path& path, const LayerChoice& /*choice*/) {
  require_gdal(path);
  return {};
}

Attributes grid_mapping(const std::string& wkt) { return {{"crs_wkt", wkt}}; }

void read_gdal_notes(const Path& path, Tags& /*tags*/) { require_gdal(path); }

}  // namespace nijimi::io
