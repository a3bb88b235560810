#include "io/tiff.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <fmt/format.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include <ogr_srs_api.h>
#include <tiffio.h>

#include <cmath>
#include <vector>

#include "base/error.hpp"
#include "io/gdal_scope.hpp"
#include "io/picture.hpp"
#include "io/raw_array.hpp"
#include "io/stack_description.hpp"

namespace nijimi::io {
namespace {

struct CloseDataset {
  void operator()(GDALDatasetH dataset) const {
    const GdalScope gdal;
    GDALClose(dataset);
  }
};
using Dataset = std::unique_ptr<void, CloseDataset>;

// Other drivers can follow a file's references to other files and to the network.
void register_driver() { GDALRegister_GTiff(); }

std::string item_of(GDALMajorObjectH owner, const char* name, const char* domain = nullptr) {
  const char* value = GDALGetMetadataItem(owner, name, domain);
  return value != nullptr ? value : "";
}

// Opened by libtiff itself, which warns of every GeoTIFF tag unless it is told not to.
class TiffFile {
 public:
  explicit TiffFile(const Path& path) : file_(TIFFOpen(path.c_str(), "r")) {}
  ~TiffFile() {
    if (file_ != nullptr) TIFFClose(file_);
    TIFFSetWarningHandler(earlier_handler_);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  explicit operator bool() const { return file_ != nullptr; }
  TIFF* get() const { return file_; }

 private:
  static inline std::mutex handlers;  // all threads share them
  std::lock_guard<std::mutex> lock_{handlers};
  TIFFErrorHandler earlier_handler_ = TIFFSetWarningHandler(nullptr);
  TIFF* file_;
};

// GDAL passes over this tag.
bool is_turned(const Path& path) {
  const TiffFile file(path);
  std::uint16_t orientation = ORIENTATION_TOPLEFT;
  if (file) TIFFGetField(file.get(), TIFFTAG_ORIENTATION, &orientation);
  return orientation != ORIENTATION_TOPLEFT;
}

// Returns whether a page has a palette, and if all of it is grey, gives the greys. GDAL makes those
// of ImageJ and Pillow one level too dark.
bool read_palette(const Path& path, int page, std::vector<int>& greys) {
  const TiffFile file(path);
  std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
  std::uint16_t bits = 1;
  if (!file || TIFFSetDirectory(file.get(), page) == 0 ||
      TIFFGetField(file.get(), TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
    return false;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_BITSPERSAMPLE, &bits);
  const std::span reds(red, std::size_t{1} << bits);
  if (!std::equal(reds.begin(), reds.end(), green) || !std::equal(reds.begin(), reds.end(), blue))
    return true;
  for (const int level : reds) greys.push_back(level >> 8);
  return true;
}

// The page that one thread has open, and the strip of its rows that is in memory.
struct Page {
  Dataset dataset;
  int colours = 1;
  bool has_alpha = false;
  bool is_signed_byte = false;
  std::vector<int> greys;
  LoadedCells loaded;

  double shown(double value) const {
    if (is_signed_byte) return value > 127 ? value - 256 : value;
    return value >= 0 && value < static_cast<double>(greys.size()) ? greys[static_cast<int>(value)]
                                                                   : value;
  }
};

// Each page of a stack is one z.
class TiffRaster : public Picture {
 public:
  explicit TiffRaster(const Path& path) : path_(absolute(path)), file_(path, File::Mode::read) {
    file_.size();
    const GdalScope gdal;
    register_driver();
    // GDAL would open overviews and masks that it finds, and whatever files those name.
    visible_.AddString(path_.filename().c_str());
    if (const auto notes = find_suffixed(path, ".aux.xml"))
      visible_.AddString(notes->filename().c_str());
    page().dataset = open(path_.string());
    cells = {GDALGetRasterXSize(dataset()), GDALGetRasterYSize(dataset()), 1};
    if (is_turned(path_)) refuse("its orientation tag turns it; save it upright");
    Tags tags = read_tags();
    read_stack(tags);
    dimensions = cells[2] > 1 ? 3 : 2;
    take_tags(path, tags);
    read_page_format(0);
  }

 private:
  double pixel(const Cell& place) override {
    if (raw_format_)
      return pages_.first().shown(raw_format_->read(raw_pages_, Box{{}, cells}.position(place)));
    const LoadedCells& loaded = page().loaded;
    if (!loaded.box.contains(place)) load_around(place);
    return loaded.values[loaded.box.position(place)];
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(fmt::format("cannot read {}: {}", path_.string(), why));
  }

  Page& page() { return pages_.own(); }
  GDALDatasetH dataset() const { return pages_.own().dataset.get(); }
  GDALRasterBandH band(int number = 1) const { return GDALGetRasterBand(dataset(), number); }

  Dataset open(const std::string& name) const {
    const std::array<const char*, 2> drivers{"GTiff", nullptr};
    Dataset opened(GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, drivers.data(),
                              nullptr, visible_.List()));
    if (!opened) refuse(CPLGetLastErrorMsg());
    if (!item_of(opened.get(), "OVERVIEW_FILE", "OVERVIEWS").empty())
      refuse("it or its .aux.xml names another file as its overviews");
    return opened;
  }

  Tags read_tags() const {
    Tags tags;
    if (GeoTransform transform{}; GDALGetGeoTransform(dataset(), transform.data()) == CE_None) {
      tags.transform = transform;
    } else if (GDALGetGCPCount(dataset()) > 0) {
      refuse("only control points give its place; put it on a grid with gdalwarp");
    }
    if (OGRSpatialReferenceH system = GDALGetSpatialRef(dataset()))
      tags.coordinate_system = wkt_of(system, "FORMAT=WKT2");
    tags.unit = GDALGetRasterUnitType(band());
    tags.unpacked = {GDALGetRasterScale(band(), nullptr), GDALGetRasterOffset(band(), nullptr)};
    int has_mark = 0;
    const double mark = GDALGetRasterNoDataValue(band(), &has_mark);
    const bool is_float = GDALGetRasterDataType(band()) == GDT_Float32;
    if (has_mark != 0)
      tags.no_data =
          is_float ? GDALAdjustValueToDataType(GDT_Float32, mark, nullptr, nullptr) : mark;
    const auto item = [&](const char* name) {
      const std::string own = item_of(band(), name);
      return own.empty() ? item_of(dataset(), name) : own;
    };
    tags.add_items(item);
    // Floats may have been unpacked already, and have kept these items.
    if (tags.unpacked.is_like({}) && GDALDataTypeIsInteger(GDALGetRasterDataType(band())) != 0)
      tags.unpacked = {parse_number(item("scale_factor")).value_or(1),
                       parse_number(item("add_offset")).value_or(0)};
    return tags;
  }

  void read_stack(Tags& tags) {
    CPLErrorReset();
    cells[2] = std::max(CSLCount(GDALGetMetadata(dataset(), "SUBDATASETS")) / 2, 1);
    if (CPLGetLastErrorType() >= CE_Failure) refuse(CPLGetLastErrorMsg());
    const StackDescription stack(item_of(dataset(), "TIFFTAG_IMAGEDESCRIPTION"), cells[0],
                                 cells[1]);
    if (!stack.fault.empty()) refuse(stack.fault);
    if (stack.calibration) tags.unpacked = *stack.calibration;
    const auto pixel_size = [&](const char* name) {
      return 1 / parse_number(item_of(dataset(), name)).value_or(1);
    };
    voxel = stack.voxel(pixel_size("TIFFTAG_XRESOLUTION"), pixel_size("TIFFTAG_YRESOLUTION"));
    if (stack.images > 1 && GDALGetRasterCount(dataset()) > 1 && cells[2] == 1)
      refuse("its slices were saved as colours; save it with photometric='minisblack'");
    if (!stack.images || *stack.images == cells[2]) return;
    if (cells[2] > 1)
      refuse(fmt::format("it has {} pages, but says that it has {}", cells[2], *stack.images));
    map_pages_behind_first(*stack.images);
  }

  // ImageJ writes only the first directory of a stack over 4 GB, and the rest of the pixels after
  // it.
  void map_pages_behind_first(double images) {
    const GDALDataType type = GDALGetRasterDataType(band());
    const char kind = GDALDataTypeIsFloating(type) != 0 ? 'f'
                      : GDALDataTypeIsSigned(type) != 0 ? 'i'
                                                        : 'u';
    const NumberFormat format(fmt::format("{}{}", kind, GDALGetDataTypeSizeBytes(type)),
                              file_.contents().starts_with("MM"));
    const double start =
        parse_number(item_of(band(), "BLOCK_OFFSET_0_0", "TIFF")).value_or(INFINITY);
    const bool is_plain = format.is_known() && GDALGetRasterCount(dataset()) == 1 &&
                          item_of(dataset(), "COMPRESSION", "IMAGE_STRUCTURE").empty();
    if (!is_plain || images > Grid::most_cells_per_axis ||
        start + images * cells[0] * cells[1] * format.width() > static_cast<double>(file_.size()))
      refuse(fmt::format("it says that it has {} slices, but does not hold them", images));
    cells[2] = static_cast<int>(images);
    raw_pages_ = file_.contents().substr(static_cast<std::size_t>(start));
    raw_format_ = format;
  }

  void read_page_format(int number) {
    Page& own = page();
    const int bands = GDALGetRasterCount(dataset());
    own.has_alpha = bands > 1 && GDALGetRasterColorInterpretation(band(bands)) == GCI_AlphaBand;
    own.colours = bands - (own.has_alpha ? 1 : 0);
    if (own.colours != 1 &&
        (own.colours != 3 || GDALGetRasterColorInterpretation(band()) != GCI_RedBand))
      refuse("it has several channels; save it with one, or with a palette");
    const GDALDataType type = GDALGetRasterDataType(band());
    if (GDALDataTypeIsComplex(type) != 0) refuse("its numbers are complex");
    // Before version 3.7, GDAL reads signed bytes as unsigned.
    own.is_signed_byte = item_of(band(), "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE";

    // A picture gives the greys that it shows, as a PNG does. A map gives its numbers.
    own.greys.clear();
    if (place || (type != GDT_Byte && type != GDT_UInt16) || own.is_signed_byte) return;
    const int bits = static_cast<int>(parse_number(item_of(band(), "NBITS", "IMAGE_STRUCTURE"))
                                          .value_or(GDALGetDataTypeSizeBits(type)));
    const int white = (1 << std::clamp(bits, 1, 16)) - 1;
    const bool is_inverted = item_of(dataset(), "MINISWHITE", "IMAGE_STRUCTURE") == "YES";
    if (GDALGetRasterColorTable(band()) != nullptr && !is_inverted &&
        read_palette(path_, number, own.greys))
      return;
    for (int n = 0; n <= white; ++n)
      own.greys.push_back((is_inverted ? white - n : n) * std::max(255 / white, 1));
  }

  std::vector<double> read_strip(GDALRasterBandH source) const {
    const Box& loaded = pages_.own().loaded.box;
    std::vector<double> strip(loaded.count());
    if (GDALRasterIO(source, GF_Read, 0, loaded.lo[1], cells[0], loaded.extent(1), strip.data(),
                     cells[0], loaded.extent(1), GDT_Float64, 0, 0) != CE_None)
      refuse(CPLGetLastErrorMsg());
    constexpr Count most_cached = Count{1} << 24;
    if (GDALGetCacheUsed64() > most_cached) GDALFlushRasterCache(source);
    return strip;
  }

  void load_around(const Cell& place) {
    const GdalScope gdal;
    Box& loaded = page().loaded.box;
    std::vector<double>& values = page().loaded.values;
    if (dataset() == nullptr || place[2] != loaded.lo[2]) {
      page().dataset =
          open(place[2] == 0 ? path_.string()
                             : fmt::format("GTIFF_DIR:{}:{}", place[2] + 1, path_.string()));
      if (GDALGetRasterXSize(dataset()) != cells[0] || GDALGetRasterYSize(dataset()) != cells[1])
        refuse(fmt::format("page {} differs in size from the first", place[2] + 1));
      read_page_format(place[2]);
    }
    // The strips overlap, so that a path along the edge of one does not load them by turns.
    const int rows = std::clamp((1 << 22) / cells[0], 4, 64);
    const int top = std::max(place[1] - rows / 2, 0);
    loaded = {{0, top, place[2]}, {cells[0], std::min(top + rows, cells[1]), place[2] + 1}};
    values = read_strip(band());

    const auto hide_where_zero = [&](GDALRasterBandH mask) {
      const std::vector<double> has_data = read_strip(mask);
      for (std::size_t n = 0; n < values.size(); ++n)
        values[n] = has_data[n] != 0 ? values[n] : NAN;
    };
    if (page().has_alpha) hide_where_zero(band(page().colours + 1));
    if (cells[2] == 1 && GDALGetMaskFlags(band()) == GMF_PER_DATASET)
      hide_where_zero(GDALGetMaskBand(band()));
    for (int colour = 2; colour <= page().colours; ++colour) {
      const auto is_grey = [](double red, double other) { return red == other || std::isnan(red); };
      if (!std::ranges::equal(values, read_strip(band(colour)), is_grey))
        refuse("it is in colour; save it in grey levels or with a palette");
    }
    for (double& value : values) value = page().shown(value);
  }

  Path path_;
  File file_;
  CPLStringList visible_;  // the files in its folder that GDAL may see
  PerThread<Page> pages_;
  std::optional<NumberFormat> raw_format_;
  std::string_view raw_pages_;
};

}  // namespace

void require_gdal(const Path& /*path*/) {}

std::shared_ptr<Raster> open_tiff(const Path& path) { return std::make_shared<TiffRaster>(path); }

void write_geotiff(const Path& path, const Grid& grid, const std::string& coordinate_system,
                   const std::string& units, const RowSource& rows_of) {
  const GdalScope gdal;
  register_driver();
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
