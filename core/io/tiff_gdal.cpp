#include <fmt/format.h>
#include <gdal.h>

#include <vector>

#include "base/error.hpp"
#include "io/raster.hpp"

namespace nijimi::io {
namespace {

// Each page of a stack is one z. A strip of rows of one page is in memory at a time.
class TiffRaster : public Raster {
 public:
  explicit TiffRaster(const Path& path) : path_(absolute(path)) {
    File(path, File::Mode::read).size();
    CPLSetErrorHandler(CPLQuietErrorHandler);
    GDALAllRegister();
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
  }

  double at(const Cell& cell) override {
    const Cell pixel{cell[0], cells[1] - 1 - cell[1], cell[2]};
    if (!loaded_.contains(pixel)) load_around(pixel);
    return values_[loaded_.position(pixel)];
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("cannot read {}: {}", path_.string(), why));
  }

  void open(const std::string& name) {
    const std::array<const char*, 2> drivers{"GTiff", nullptr};
    page_.reset(GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, drivers.data(),
                           nullptr, nullptr));
    if (!page_) refuse(CPLGetLastErrorMsg());
    if (GDALGetRasterCount(page_.get()) != 1) {
      refuse("it has several channels; save it in grey levels or with a palette");
    }
  }

  void load_around(const Cell& pixel) {
    if (pixel[2] != loaded_.lo[2]) {
      open(fmt::format("GTIFF_DIR:{}:{}", pixel[2] + 1, path_.string()));
      if (GDALGetRasterXSize(page_.get()) != cells[0] ||
          GDALGetRasterYSize(page_.get()) != cells[1]) {
        refuse(fmt::format("page {} differs in size from the first", pixel[2] + 1));
      }
    }
    constexpr int rows = 64;
    const int top = pixel[1] / rows * rows;
    loaded_ = {{0, top, pixel[2]}, {cells[0], std::min(top + rows, cells[1]), pixel[2] + 1}};
    values_.resize(loaded_.count());
    GDALRasterBandH band = GDALGetRasterBand(page_.get(), 1);
    if (GDALRasterIO(band, GF_Read, 0, top, cells[0], loaded_.extent(1), values_.data(), cells[0],
                     loaded_.extent(1), GDT_Float64, 0, 0) != CE_None) {
      refuse(CPLGetLastErrorMsg());
    }
    GDALFlushRasterCache(band);
  }

  struct Close {
    void operator()(GDALDatasetH page) const { GDALClose(page); }
  };

  Path path_;
  std::unique_ptr<void, Close> page_;
  Box loaded_;
  std::vector<double> values_;
};

}  // namespace

std::shared_ptr<Raster> open_tiff(const Path& path) { return std::make_shared<TiffRaster>(path); }

}  // namespace nijimi::io
