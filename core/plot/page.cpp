#include "plot/page.hpp"

#include <cairo-svg.h>

#include <unordered_map>

#include "base/error.hpp"
#include "io/gif.hpp"

namespace nijimi::plot {
namespace {

constexpr double page_margin = 14;

using Sheet = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

void require_success(cairo_status_t status) {
  if (status != CAIRO_STATUS_SUCCESS)
    throw InputError(std::string("cannot draw a picture: ") + cairo_status_to_string(status));
}

// On white, if it has a page.
void draw_on(const Sheet& sheet, const Figure& figure, const std::optional<Rect>& page,
             int density = 1) {
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo(cairo_create(sheet.get()),
                                                                 cairo_destroy);
  Pen pen(cairo.get());
  if (page) {
    cairo_scale(cairo.get(), density, density);
    cairo_translate(cairo.get(), -page->left, -page->top);
    pen.fill(page->outline(), white);
  }
  figure(pen);
  require_success(cairo_status(cairo.get()));
  cairo_surface_flush(sheet.get());
}

Rect page_round(const Figure& figure) {
  const Sheet record(cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, nullptr),
                     cairo_surface_destroy);
  draw_on(record, figure, std::nullopt);
  Rect inked;
  cairo_recording_surface_ink_extents(record.get(), &inked.left, &inked.top, &inked.width,
                                      &inked.height);
  return inked.grown(page_margin);
}

Sheet rasterised(const Figure& figure, const Rect& page, int density) {
  Sheet sheet(cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(density * page.width),
                                         static_cast<int>(density * page.height)),
              cairo_surface_destroy);
  draw_on(sheet, figure, page, density);
  return sheet;
}

cairo_status_t append_bytes(void* text, const unsigned char* bytes, unsigned count) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), count);
  return CAIRO_STATUS_SUCCESS;
}

std::string as_png(const Figure& figure, int density) {
  std::string bytes;
  const Sheet sheet = rasterised(figure, page_round(figure), density);
  require_success(cairo_surface_write_to_png_stream(sheet.get(), append_bytes, &bytes));
  return bytes;
}

std::string as_svg(const Figure& figure) {
  std::string text;
  const Rect page = page_round(figure);
  const Sheet sheet(
      cairo_svg_surface_create_for_stream(append_bytes, &text, page.width, page.height),
      cairo_surface_destroy);
  cairo_svg_surface_set_document_unit(sheet.get(), CAIRO_SVG_UNIT_PX);
  draw_on(sheet, figure, page);
  cairo_surface_finish(sheet.get());
  require_success(cairo_surface_status(sheet.get()));
  return text;
}

// The colours that figures use, and those that soft edges and faint lines make of them.
class Palette {
 public:
  explicit Palette(io::Style style) {
    const auto add_blend = [&](const Colour& colour, double shade, double part) {
      colours_.push_back(Colour{std::lerp(colour.red, shade, part),
                                std::lerp(colour.green, shade, part),
                                std::lerp(colour.blue, shade, part)}
                             .packed());
    };
    for (int n = 0; n < 144; ++n) colours_.push_back(ramp(style, n / 143.0).packed());
    for (int n = 0; n < 52; ++n) colours_.push_back(Colour::grey(n / 51.0).packed());
    for (int n = 0; n < 32; ++n) add_blend(ramp(style, n / 31.0), n % 2, 0.4);
    for (const Colour& colour : line_colours) {
      for (int n = 0; n < 4; ++n) add_blend(colour, 1, n / 4.0);
    }
  }

  io::IndexedImage index(const Sheet& sheet) {
    io::IndexedImage image{cairo_image_surface_get_width(sheet.get()),
                           cairo_image_surface_get_height(sheet.get()),
                           {},
                           {}};
    for (const std::uint32_t colour : colours_) {
      for (const unsigned shift : {16U, 8U, 0U}) image.palette.push_back(colour >> shift & 255U);
    }
    const auto* first = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(sheet.get()));
    for (const std::uint32_t pixel : std::span(first, Count{image.width} * image.height)) {
      const auto [place, is_new] = nearest_.try_emplace(pixel & 0xFFFFFFU);
      if (is_new) place->second = nearest_to(pixel);
      image.pixels.push_back(place->second);
    }
    return image;
  }

 private:
  std::uint8_t nearest_to(std::uint32_t pixel) const {
    const auto distance = [pixel](std::uint32_t colour) {
      int sum = 0;
      for (const unsigned shift : {16U, 8U, 0U}) {
        const int gap =
            static_cast<int>(pixel >> shift & 255U) - static_cast<int>(colour >> shift & 255U);
        sum += gap * gap;
      }
      return sum;
    };
    return std::ranges::min_element(colours_, {}, distance) - colours_.begin();
  }

  std::vector<std::uint32_t> colours_;
  std::unordered_map<std::uint32_t, std::uint8_t> nearest_;
};

}  // namespace

bool is_picture_name(const io::Path& path) {
  return is_gif(path) || io::extension_of(path) == ".png" || io::extension_of(path) == ".svg";
}

void write_page(const io::Path& path, io::Style style, Count frames,
                const std::function<Figure(Count)>& figure_of) {
  const Figure last = figure_of(frames - 1);
  if (io::extension_of(path) == ".svg") return io::write_whole(path, as_svg(last));
  if (!is_gif(path)) return io::write_whole(path, as_png(last, density_of(path)));
  const Figure first = figure_of(0);
  const Rect page = page_round([&](Pen& pen) {
    first(pen);
    last(pen);
  });
  Palette palette(style);
  io::write_gif(path, frames, [&](Count frame) {
    return palette.index(rasterised(figure_of(frame), page, density_of(path)));
  });
}

}  // namespace nijimi::plot
