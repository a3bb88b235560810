#include "io/gdal.hpp"

#include <cpl_conv.h>
#include <fmt/format.h>
#include <gdal.h>
#include <ogr_srs_api.h>

#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "io/ascii_grid.hpp"

namespace nijimi::io {
namespace {

struct CloseDataset {
  void operator()(GDALDatasetH dataset) const { GDALClose(dataset); }
};
using Dataset = std::unique_ptr<void, CloseDataset>;

void start_gdal() {
  CPLSetErrorHandler(CPLQuietErrorHandler);
  CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
  GDALAllRegister();
}

// Why a raster's coordinates will not do as metres along x and y; empty if they will.
std::string fault_of(GDALDatasetH dataset, const std::array<double, 6>& transform) {
  constexpr const char* advice = "; reproject it to metres, with gdalwarp for one";
  if (transform[2] != 0 || transform[4] != 0 || transform[1] < 0)
    return fmt::format("is rotated{}", advice);
  const std::string heights = GDALGetRasterUnitType(GDALGetRasterBand(dataset, 1));
  for (const char* feet : {"ft", "foot", "feet"}) {
    if (lower_case(heights).find(feet) != std::string::npos)
      return "has values in " + heights + "; convert them to metres";
  }
  if (OGRSpatialReferenceH system = GDALGetSpatialRef(dataset)) {
    char* unit = nullptr;
    if (OSRIsGeographic(system) != 0) return fmt::format("is in degrees{}", advice);
    if (OSRGetLinearUnits(system, &unit) != 1)
      return fmt::format("is in units of {}{}", unit, advice);
    const char* projection = OSRGetAttrValue(system, "PROJECTION", 0);
    const bool stretches =
        projection != nullptr && std::string_view(projection).starts_with("Mercator");
    return stretches
               ? fmt::format("is in a Mercator projection, which stretches distances{}", advice)
               : "";
  }
  const bool looks_like_degrees = transform[1] < 0.02 && std::abs(transform[0]) <= 360 &&
                                  std::abs(transform[3]) <= 90 && std::abs(transform[0]) > 0.02;
  return looks_like_degrees
             ? fmt::format("has no coordinate system and seems to be in degrees{}", advice)
             : "";
}

// Each page of a stack is one z. A strip of rows of one page is in memory at a time.
class GdalRaster : public Raster {
 public:
  explicit GdalRaster(const Path& path) : path_(absolute(path)) {
    File(path, File::Mode::read).size();
    start_gdal();
    open(path_.string());
    cells = {GDALGetRasterXSize(page_.get()), GDALGetRasterYSize(page_.get()), 0};
    CPLErrorReset();
    for (char** entry = GDALGetMetadata(page_.get(), "SUBDATASETS");
         entry != nullptr && *entry != nullptr; ++entry) {
      cells[2] += std::string_view(*entry).find("_NAME=") != std::string_view::npos ? 1 : 0;
    }
    if (CPLGetLastErrorType() >= CE_Failure) refuse(CPLGetLastErrorMsg());
    dimensions = cells[2] > 1 ? 3 : 2;
    cells[2] = std::max(cells[2], 1);
    if (GDALGetDatasetDriver(page_.get()) == GDALGetDriverByName("AAIGrid"))
      check_ascii_grid(path, Box{{}, cells}.count());

    std::array<double, 6> transform{};
    if (GDALGetGeoTransform(page_.get(), transform.data()) != CE_None) return;
    starts_at_top_ = transform[5] < 0;
    place =
        Georeference{{transform[0], transform[3] + (starts_at_top_ ? cells[1] * transform[5] : 0)},
                     {transform[1], std::abs(transform[5])},
                     GDALGetProjectionRef(page_.get()),
                     fault_of(page_.get(), transform)};
  }

  double at(const Cell& cell) override {
    const Cell pixel{cell[0], starts_at_top_ ? cells[1] - 1 - cell[1] : cell[1], cell[2]};
    if (!loaded_.contains(pixel)) load_around(pixel);
    return values_[loaded_.position(pixel)];
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("cannot read {}: {}", path_.string(), why));
  }

  // Other drivers can follow a file's references to other files and to the network.
  void open(const std::string& name) {
    const std::array<const char*, 3> drivers{"GTiff", "AAIGrid", nullptr};
    page_.reset(GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, drivers.data(),
                           nullptr, nullptr));
    if (!page_) refuse(CPLGetLastErrorMsg());
    if (GDALGetRasterCount(page_.get()) != 1)
      refuse("it has several channels; save it with one, or with a palette");
  }

  void load_around(const Cell& pixel) {
    if (pixel[2] != loaded_.lo[2]) {
      open(fmt::format("GTIFF_DIR:{}:{}", pixel[2] + 1, path_.string()));
      if (GDALGetRasterXSize(page_.get()) != cells[0] ||
          GDALGetRasterYSize(page_.get()) != cells[1]) {
        refuse(fmt::format("page {} differs in size from the first", pixel[2] + 1));
      }
    }
    // The strips overlap, so that a path along the edge of one does not load them by turns.
    constexpr int rows = 64;
    const int top = std::max(pixel[1] - rows / 2, 0);
    loaded_ = {{0, top, pixel[2]}, {cells[0], std::min(top + rows, cells[1]), pixel[2] + 1}};
    values_.resize(loaded_.count());
    std::vector<std::uint8_t> has_data(loaded_.count());
    GDALRasterBandH band = GDALGetRasterBand(page_.get(), 1);
    const auto read = [&](GDALRasterBandH source, void* target, GDALDataType type) {
      if (GDALRasterIO(source, GF_Read, 0, top, cells[0], loaded_.extent(1), target, cells[0],
                       loaded_.extent(1), type, 0, 0) != CE_None) {
        refuse(CPLGetLastErrorMsg());
      }
    };
    read(band, values_.data(), GDT_Float64);
    read(GDALGetMaskBand(band), has_data.data(), GDT_Byte);
    const double scale = GDALGetRasterScale(band, nullptr);
    const double offset = GDALGetRasterOffset(band, nullptr);
    for (std::size_t n = 0; n < values_.size(); ++n)
      values_[n] = has_data[n] != 0 ? values_[n] * scale + offset : NAN;
    constexpr Count most_cached = Count{1} << 26;
    if (GDALGetCacheUsed64() > most_cached) GDALFlushRasterCache(band);
  }

  Path path_;
  Dataset page_;
  bool starts_at_top_ = true;
  Box loaded_;
  std::vector<double> values_;
};

}  // namespace

void require_gdal(const Path& /*path*/) {}

std::shared_ptr<Raster> open_with_gdal(const Path& path) {
  return std::make_shared<GdalRaster>(path);
}

void write_geotiff(const Path& path, const Grid& grid, const std::string& coordinate_system,
                   const std::string& units, const RowSource& rows_of) {
  start_gdal();
  CPLErrorReset();
  const AsideGuard guard(path);
  const auto check = [&](bool has_worked) {
    if (!has_worked || CPLGetLastErrorType() >= CE_Failure)
      throw InputError("cannot write " + path.string() + ": " + CPLGetLastErrorMsg());
  };
  const int width = grid.cells[0];
  const std::array<const char*, 3> options{"COMPRESS=DEFLATE", "BIGTIFF=IF_SAFER", nullptr};
  Dataset file(GDALCreate(GDALGetDriverByName("GTiff"), absolute(aside(path)).c_str(), width,
                          grid.cells[1], 1, GDT_Float32, options.data()));
  check(file != nullptr);
  std::array transform{grid.origin[0],  grid.spacing(0), 0.0, grid.origin[1] + grid.size[1], 0.0,
                       -grid.spacing(1)};
  GDALSetGeoTransform(file.get(), transform.data());
  GDALSetProjection(file.get(), coordinate_system.c_str());
  GDALRasterBandH band = GDALGetRasterBand(file.get(), 1);
  GDALSetRasterNoDataValue(band, NAN);
  GDALSetRasterUnitType(band, units.c_str());
  for (int line = 0; line < grid.cells[1]; ++line) {
    std::vector<double> row = rows_of(grid.cells[1] - 1 - line);
    check(GDALRasterIO(band, GF_Write, 0, line, width, 1, row.data(), width, 1, GDT_Float64, 0,
                       0) == CE_None);
    if (line % 256 == 255) GDALFlushRasterCache(band);
  }
  file.reset();
  check(true);
  put_in_place(path);
}

}  // namespace nijimi::io
