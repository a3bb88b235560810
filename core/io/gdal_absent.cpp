#include "base/error.hpp"
#include "io/gdal.hpp"

namespace nijimi::io {

void require_gdal(const Path& path) {
  throw InputError(path.string() + " needs GDAL, and this build has NIJIMI_GDAL=OFF");
}

std::shared_ptr<Raster> open_with_gdal(const Path& path) {
  require_gdal(path);
  return nullptr;
}

void write_geotiff(const Path& path, const Grid& /*grid*/, const std::string& /*coordinate_system*/,
                   const std::string& /*units*/, const RowSource& /*rows_of*/) {
  require_gdal(path);
}

}  // namespace nijimi::io
