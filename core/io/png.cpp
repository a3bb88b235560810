#include "io/png.hpp"

#include <png.h>

#include <cstring>

#include "base/error.hpp"
#include "io/coordinate_system.hpp"

namespace nijimi::io {
namespace {

class PngRaster : public Picture {
 public:
  explicit PngRaster(const Path& path) : name_(path.string()) {
    File file(path, File::Mode::read);
    std::string_view unread = file.contents();
    reader_.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &name_, refuse,
                                         [](png_structp, png_const_charp) {});
    reader_.info = png_create_info_struct(reader_.png);
    png_set_read_fn(reader_.png, &unread, take_bytes);
    png_read_info(reader_.png, reader_.info);
    require_plausible_size(file.size());
    bits_ = png_get_bit_depth(reader_.png, reader_.info);
    png_set_packing(reader_.png);
    png_set_interlace_handling(reader_.png);
    png_read_update_info(reader_.png, reader_.info);

    dimensions = 2;
    cells = {static_cast<int>(png_get_image_width(reader_.png, reader_.info)),
             static_cast<int>(png_get_image_height(reader_.png, reader_.info)), 1};
    channels_ = png_get_channels(reader_.png, reader_.info);
    row_bytes_ = png_get_rowbytes(reader_.png, reader_.info);
    pixels_.resize(row_bytes_ * cells[1]);
    std::vector<png_bytep> rows;
    rows.reserve(cells[1]);
    for (int j = 0; j < cells[1]; ++j) rows.push_back(&pixels_[j * row_bytes_]);
    png_read_image(reader_.png, rows.data());

    png_colorp colours = nullptr;
    int count = 0;
    png_get_PLTE(reader_.png, reader_.info, &colours, &count);
    has_palette_ = png_get_color_type(reader_.png, reader_.info) == PNG_COLOR_TYPE_PALETTE;
    if (std::all_of(colours, colours + count,
                    [](png_color c) { return c.red == c.green && c.red == c.blue; })) {
      for (int n = 0; n < count; ++n) greys_.push_back(colours[n].red);
    }
    read_transparency();
    if (const float height = png_get_pixel_aspect_ratio(reader_.png, reader_.info); height > 0)
      voxel[1] = 1 / height;

    Tags tags;
    if (const auto notes = find_suffixed(path, ".aux.xml")) read_gdal_notes(*notes, tags);
    take_tags(path, tags);
  }

 private:
  double pixel(const Cell& cell) override {
    const auto channel = [&](int n) {
      const png_byte* row = &pixels_[cell[1] * row_bytes_];
      const Count place = Count{cell[0]} * channels_ + n;
      return bits_ == 16 ? row[2 * place] * 256 + row[2 * place + 1] : row[place];
    };
    const int value = channel(0);
    if (channels_ % 2 == 0 && channel(channels_ - 1) == 0) return NAN;
    if (std::ranges::count(clear_,
                           channels_ < 3 ? Cell{value} : Cell{value, channel(1), channel(2)}) > 0)
      return NAN;
    if (has_palette_) return value < std::ssize(greys_) ? greys_[value] : value;
    if (channels_ >= 3 && (channel(1) != value || channel(2) != value)) {
      throw InputError(name_ + " is in colour; save it in grey levels or with a palette");
    }
    // In an image of 1, 2 or 4 bits, white is 255 too.
    return bits_ < 8 ? value * (255 / ((1 << bits_) - 1)) : value;
  }

  void require_plausible_size(Count file_bytes) const {
    constexpr double most_deflation = 1032;
    const auto height = png_get_image_height(reader_.png, reader_.info);
    const double bytes = static_cast<double>(png_get_rowbytes(reader_.png, reader_.info)) * height;
    if (bytes > most_deflation * static_cast<double>(file_bytes)) {
      throw InputError(name_ + " claims " +
                       std::to_string(png_get_image_width(reader_.png, reader_.info)) + " by " +
                       std::to_string(height) +
                       " pixels, more than it can hold; it is truncated or damaged");
    }
  }

  void read_transparency() {
    png_bytep alphas = nullptr;
    int count = 0;
    png_color_16p colour = nullptr;
    if (png_get_tRNS(reader_.png, reader_.info, &alphas, &count, &colour) == 0) return;
    for (int n = 0; has_palette_ && n < count; ++n) {
      if (alphas[n] == 0) clear_.push_back({n});
    }
    if (!has_palette_)
      clear_.push_back(channels_ < 3 ? Cell{colour->gray}
                                     : Cell{colour->red, colour->green, colour->blue});
  }

  struct Reader {
    png_structp png = nullptr;
    png_infop info = nullptr;
    ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
  };

  static void refuse(png_structp png, png_const_charp why) {
    throw InputError("cannot read " + *static_cast<std::string*>(png_get_error_ptr(png)) + ": " +
                     why);
  }

  static void take_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > unread.size()) png_error(png, "it is truncated");
    std::memcpy(bytes, unread.data(), count);
    unread.remove_prefix(count);
  }

  std::string name_;
  Reader reader_;
  std::vector<png_byte> pixels_, greys_;
  std::vector<Cell> clear_;  // the colours or indices that are transparent
  std::size_t row_bytes_ = 0;
  int bits_ = 8;
  int channels_ = 1;
  bool has_palette_ = false;
};

}  // namespace

std::shared_ptr<Raster> open_png(const Path& path) { return std::make_shared<PngRaster>(path); }

}  // namespace nijimi::io
