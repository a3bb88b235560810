#include "base/error.hpp"
#include "io/raster.hpp"

namespace nijimi::io {

std::shared_ptr<Raster> open_tiff(const Path& path) {
  throw InputError("cannot read " + path.string() + ": this build has NIJIMI_GDAL=OFF, so no TIFF");
}

}  // namespace nijimi::io
