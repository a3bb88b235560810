#include "io/raster.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "io/ascii_grid.hpp"
#include "io/npy.hpp"
#include "io/picture.hpp"
#include "io/png.hpp"
#include "io/result_file.hpp"
#include "io/tiff.hpp"

namespace nijimi::io {
namespace {

std::shared_ptr<Raster> open_by_extension(const Path& path,
                                          const std::optional<std::string>& quantity) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return open_npy(path);
  if (extension == ".png") return open_png(path);
  if (extension == ".tif" || extension == ".tiff") return open_tiff(path);
  if (extension == ".asc" || extension == ".txt" || extension == ".grd")
    return open_ascii_grid(path);
  if (is_result_name(path)) return open_last_frame(path, quantity);
  throw InputError(path.string() + " is not a .npy, .png, .tif, .asc or .h5 file");
}

}  // namespace

std::shared_ptr<Raster> open_raster(const Path& path, const std::optional<std::string>& quantity) {
  auto raster = open_by_extension(path, quantity);
  if (const StandIn* array = StandIns::find(path)) take_place(*raster, *array, path);
  const auto [x, y, z] = raster->cells;
  if (std::max({x, y, z}) > Grid::most_cells_per_axis || 1.0 * x * y * z > Grid::most_cells) {
    throw InputError(fmt::format("{} claims {} by {} by {} cells, which is more than a grid has",
                                 path.string(), x, y, z));
  }
  return raster;
}

void require_no_mark(Raster& raster, const Cell& cell, const Path& path) {
  const double value = raster.stored(cell);
  const Box all{{}, raster.cells};
  for (int side = 0; side < 2 * raster.dimensions; ++side) {
    if (!all.contains(across(cell, side))) continue;
    const double ratio = raster.stored(across(cell, side)) / value;
    if (!(ratio < 0.5)) continue;
    throw InputError(fmt::format(
        "{} has {} beside {}, so it is a mark for no data that the file does not declare; declare "
        "it (gdal_translate -a_nodata {}), or put NaN there",
        path.string(), brief(value), brief(ratio * value), brief(value)));
  }
}

}  // namespace nijimi::io
