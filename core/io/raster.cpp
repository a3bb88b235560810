#include "io/raster.hpp"

#include "base/error.hpp"
#include "io/gdal.hpp"
#include "io/npy.hpp"
#include "io/png.hpp"
#include "io/result_file.hpp"

namespace nijimi::io {

std::shared_ptr<Raster> open_raster(const Path& path, const std::optional<std::string>& quantity) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return open_npy(path);
  if (extension == ".png") return open_png(path);
  for (const char* known : {".tif", ".tiff", ".asc", ".txt", ".grd"}) {
    if (extension == known) return open_with_gdal(path);
  }
  if (is_result_name(path)) return open_last_frame(path, quantity);
  throw InputError(path.string() + " is not a .npy, .png, .tif, .asc or .h5 file");
}

}  // namespace nijimi::io
