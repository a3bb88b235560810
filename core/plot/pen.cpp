#include "plot/pen.hpp"

#include <pango/pangocairo.h>

#include <numbers>

#ifdef __SANITIZE_ADDRESS__
// Fontconfig holds its patterns by offsets, which the leak checker cannot follow.
extern "C" const char* __lsan_default_suppressions() { return "leak:libfontconfig"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
#endif

namespace nijimi::plot {
namespace {

// Fontconfig finds the letters that these lack in any other font.
constexpr const char* families = "Noto Sans, DejaVu Sans, sans-serif";
constexpr double widest_text = 560;

using TextLayout = std::unique_ptr<PangoLayout, decltype(&g_object_unref)>;

// Without hints, text takes the same room at any resolution.
TextLayout lay_out(cairo_t* cairo, const std::string& text, double size) {
  TextLayout layout(pango_cairo_create_layout(cairo), g_object_unref);
  PangoContext* context = pango_layout_get_context(layout.get());
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);
  pango_context_set_round_glyph_positions(context, FALSE);

  PangoFontDescription* font = pango_font_description_new();
  pango_font_description_set_family_static(font, families);
  pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
  pango_layout_set_font_description(layout.get(), font);
  pango_font_description_free(font);
  pango_layout_set_width(layout.get(), pango_units_from_double(widest_text));
  pango_layout_set_height(layout.get(), -4);  // lines
  pango_layout_set_wrap(layout.get(), PANGO_WRAP_WORD_CHAR);
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  // A file's name need not be UTF-8.
  const std::unique_ptr<char, decltype(&g_free)> valid(g_utf8_make_valid(text.c_str(), -1), g_free);
  pango_layout_set_text(layout.get(), valid.get(), -1);
  return layout;
}

Rect extent_of(const TextLayout& layout) {
  PangoRectangle extent;
  pango_layout_get_extents(layout.get(), nullptr, &extent);
  return {pango_units_to_double(extent.x), pango_units_to_double(extent.y),
          pango_units_to_double(extent.width), pango_units_to_double(extent.height)};
}

Rect anchored(Rect extent, const Spot& spot, const Lettering& how) {
  if (how.is_upright) std::swap(extent.width, extent.height);
  return {spot.x - how.anchor.x * extent.width, spot.y - how.anchor.y * extent.height, extent.width,
          extent.height};
}

}  // namespace

void Pen::take(const Colour& colour) {
  cairo_set_source_rgba(cairo_, colour.red, colour.green, colour.blue, colour.opacity);
}

// Cairo's fixed point wraps round beyond some millions.
void Pen::follow(const Trace& trace) {
  cairo_new_path(cairo_);
  for (const Spot& spot : trace)
    cairo_line_to(cairo_, std::clamp(spot.x, -1e5, 1e5), std::clamp(spot.y, -1e5, 1e5));
  if (trace.size() > 2 && trace.front() == trace.back()) cairo_close_path(cairo_);
}

void Pen::stroke(const Trace& trace, const Stroke& how) {
  if (how.halo) stroke(trace, {*how.halo, how.width + 1.6});
  follow(trace);
  take(how.colour);
  cairo_set_line_width(cairo_, how.width);
  cairo_set_line_join(cairo_, CAIRO_LINE_JOIN_ROUND);
  cairo_set_dash(cairo_, how.dashes.data(), static_cast<int>(how.dashes.size()), 0);
  cairo_stroke(cairo_);
}

void Pen::fill(const Trace& trace, const Colour& colour) {
  follow(trace);
  take(colour);
  cairo_fill(cairo_);
}

void Pen::paint(const Bitmap& bitmap, const Rect& place) {
  cairo_surface_t* image =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, bitmap.width, bitmap.height);
  if (auto* pixels = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(image)))
    std::ranges::copy(bitmap.pixels, pixels);
  cairo_surface_mark_dirty(image);
  cairo_save(cairo_);
  cairo_translate(cairo_, place.left, place.top);
  cairo_scale(cairo_, place.width / bitmap.width, place.height / bitmap.height);
  cairo_set_source_surface(cairo_, image, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cairo_), CAIRO_FILTER_NEAREST);
  cairo_paint(cairo_);
  cairo_restore(cairo_);
  cairo_surface_destroy(image);
}

Rect Pen::place_of(const std::string& text, const Spot& spot, const Lettering& how) {
  return anchored(extent_of(lay_out(cairo_, text, how.size)), spot, how);
}

Rect Pen::write(const std::string& text, const Spot& spot, const Lettering& how) {
  const TextLayout layout = lay_out(cairo_, text, how.size);
  const Rect extent = extent_of(layout);
  const Rect place = anchored(extent, spot, how);
  cairo_save(cairo_);
  cairo_translate(cairo_, place.left, how.is_upright ? place.bottom() : place.top);
  if (how.is_upright) cairo_rotate(cairo_, -std::numbers::pi / 2);
  cairo_translate(cairo_, -extent.left, -extent.top);
  cairo_new_path(cairo_);
  if (how.halo) {
    pango_cairo_layout_path(cairo_, layout.get());
    take(*how.halo);
    cairo_set_line_width(cairo_, 2.6);
    cairo_set_line_join(cairo_, CAIRO_LINE_JOIN_ROUND);
    cairo_set_dash(cairo_, nullptr, 0, 0);
    cairo_stroke(cairo_);
  }
  take(how.colour);
  pango_cairo_show_layout(cairo_, layout.get());
  cairo_restore(cairo_);
  return place;
}

void Pen::clipped(const Rect& to, const std::function<void()>& draw) {
  cairo_save(cairo_);
  follow(to.outline());
  cairo_clip(cairo_);
  draw();
  cairo_restore(cairo_);
}

}  // namespace nijimi::plot
