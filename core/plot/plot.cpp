#include "plot/plot.hpp"

#include <fmt/format.h>

#include <cmath>

namespace nijimi::plot {
namespace {

constexpr int top = 48;
constexpr int below = 64;
constexpr int tick_length = 5;
constexpr int bar_width = 20;

struct Tick {
  int pixel;
  std::string text;
};

// Round numbers between the ends of an axis that is `pixels` long, `gap` pixels apart or more.
std::vector<Tick> ticks(double low, double high, int pixels, int gap) {
  const double least = (high - low) * gap / pixels;
  double step = std::pow(10, std::floor(std::log10(least)));
  step *= step >= least ? 1 : 2 * step >= least ? 2 : 5 * step >= least ? 5 : 10;
  const double largest = std::max(std::abs(low), std::abs(high));
  const int digits = std::max(static_cast<int>(std::log10(largest / step)) + 2, 7);
  std::vector<Tick> marks;
  const double first = std::ceil(low / step - 1e-9);
  for (int n = 0; (first + n) * step <= high + 1e-9 * step; ++n) {
    const double value = (first + n) * step + 0.0;
    marks.push_back({static_cast<int>(std::lround((value - low) / (high - low) * (pixels - 1))),
                     fmt::format("{:.{}g}", value, digits)});
  }
  return marks;
}

int width_of(const std::string& text) {
  return static_cast<int>(text.size()) * Canvas::letter_width;
}

int widest(const std::vector<Tick>& marks) {
  int width = 0;
  for (const Tick& mark : marks) width = std::max(width, width_of(mark.text));
  return width;
}

// Where the data is drawn, and the values at the ends of its scale.
struct Area {
  int left, width, height;
  double low, high;
  bool is_root = false;  // the scale follows the square root, so that a few pits do not use it up

  int bottom() const { return top + height - 1; }
  int scaled(double value, int steps) const {
    const double part = std::clamp((value - low) / (high - low), 0.0, 1.0);
    return static_cast<int>(std::lround((is_root ? std::sqrt(part) : part) * (steps - 1)));
  }
};

void outline(Canvas& canvas, int left, int width, int height) {
  canvas.fill(left - 1, top - 1, width + 2, height + 2, black);
  canvas.fill(left, top, width, height, white);
}

void draw_axes(Canvas& canvas, const Area& area, const std::vector<Tick>& x_ticks,
               const std::vector<Tick>& y_ticks) {
  outline(canvas, area.left, area.width, area.height);
  for (const Tick& tick : x_ticks) {
    canvas.fill(area.left + tick.pixel, area.bottom() + 1, 1, tick_length, black);
    canvas.write(area.left + tick.pixel, area.bottom() + 18, 0.5, tick.text);
  }
  for (const Tick& tick : y_ticks) {
    canvas.fill(area.left - tick_length, area.bottom() - tick.pixel, tick_length, 1, black);
    canvas.write(area.left - 8, area.bottom() - tick.pixel, 1, tick.text);
    canvas.fill(area.left, area.bottom() - tick.pixel, area.width, 1, grey(0.87));
  }
}

void draw_curve(Canvas& canvas, const Area& area, std::span<const double> values) {
  const auto last = static_cast<int>(values.size()) - 1;
  std::optional<int> previous;
  for (int x = 0; x < area.width; ++x) {
    const double place = std::clamp<double>((x + 0.5) * (last + 1) / area.width - 0.5, 0, last);
    const auto n = static_cast<int>(place);
    const double value = std::lerp(values[n], values[std::min(n + 1, last)], place - n);
    if (std::isnan(value)) continue;
    const int y = area.scaled(value, area.height);
    const int from = previous.value_or(y);
    canvas.fill(area.left + x - 1, area.bottom() - std::max(y, from) - 1, 2, std::abs(y - from) + 2,
                ramp_size / 2);
    previous = y;
  }
}

// 1, 2 and 5 times the powers of ten, which suit a square-root scale.
std::vector<Tick> root_ticks(const Area& area) {
  std::vector<Tick> marks;
  for (int n = 8; n > -9; --n) {
    const int power = static_cast<int>(std::floor(std::log10(area.high))) + (n + 9) / 3 - 5;
    const double value = std::array{1, 2, 5}[(n + 9) % 3] * std::pow(10, power);
    const int pixel = area.scaled(value, area.height);
    const bool has_room = marks.empty() || marks.back().pixel - pixel >= 20;
    if (value >= area.low && value <= area.high && has_room) marks.push_back({pixel, brief(value)});
  }
  return marks;
}

// Lit from the north-west. Slopes are measured against the mean one, so that plains show too.
std::vector<Colour> shaded(const Box& samples, const std::vector<double>& heights) {
  std::vector<double> facing(heights.size());
  double mean = 1e-300;
  visit_cells(samples, [&](const Cell& cell) {
    const auto at = [&](int east) {
      return heights[samples.position({std::clamp(cell[0] + east, 0, samples.hi[0] - 1),
                                       std::clamp(cell[1] - east, 0, samples.hi[1] - 1), 0})];
    };
    const double rise = at(1) - at(-1);
    facing[samples.position(cell)] = std::isnan(rise) ? 0 : rise;
    mean += std::abs(facing[samples.position(cell)]) / static_cast<double>(heights.size());
  });
  std::vector<Colour> colours;
  colours.reserve(facing.size());
  for (const double rise : facing)
    colours.push_back(grey(0.72 + 0.24 * std::tanh(rise / mean / 3)));
  return colours;
}

void draw_map(Canvas& canvas, const Area& area, const Plot& plot, std::span<const double> values) {
  const Box samples = plot.view.samples();
  const Colour gap = plot.view.is_aloft() ? grey(0.4) : white;
  const auto relief = plot.relief.empty() ? std::vector<Colour>{} : shaded(samples, plot.relief);
  const double least_shown = std::min(area.high / 100, 0.01);
  visit_cells({{0, 0, 0}, {area.width, area.height, 1}}, [&](const Cell& pixel) {
    const Count n = samples.position(
        {pixel[0] * samples.hi[0] / area.width, pixel[1] * samples.hi[1] / area.height, 0});
    Colour colour = std::isnan(values[n]) ? gap : area.scaled(values[n], ramp_size);
    if (!relief.empty() && values[n] < least_shown) colour = relief[n];
    canvas.fill(area.left + pixel[0], area.bottom() - pixel[1], 1, 1, colour);
  });
}

void draw_colour_bar(Canvas& canvas, const Area& area, int left,
                     const std::vector<Tick>& value_ticks) {
  outline(canvas, left, bar_width, area.height);
  for (int y = 0; y < area.height; ++y)
    canvas.fill(left, area.bottom() - y, bar_width, 1, y * ramp_size / area.height);
  for (const Tick& tick : value_ticks) {
    canvas.fill(left + bar_width, area.bottom() - tick.pixel, tick_length, 1, black);
    canvas.write(left + bar_width + 10, area.bottom() - tick.pixel, 0, tick.text);
  }
}

}  // namespace

Canvas Plot::draw(std::span<const double> values, double low, double high,
                  const std::string& caption) const {
  const Grid& grid = view.grid();
  const bool is_curve = view.is_curve();
  double size = std::max(std::abs(low), std::abs(high));
  if (style == Style::diverging && !is_curve) {
    high = size = size > 1e-290 ? size : 1;
    low = -high;
  }
  if (high - low <= 1e-12 * size + 1e-290) high += std::max(size, 1.0) / 100;
  const double padding = is_curve ? (high - low) / 20 : 0;
  Area area{0, view.pixels(0), view.pixels(1), low - padding, high + padding};

  const auto along = [&](int direction, int pixels, int gap) {
    const int axis = view.axis(direction);
    return ticks(grid.origin[axis], grid.origin[axis] + grid.size[axis], pixels, gap);
  };
  area.is_root = !is_curve && style == Style::layer;
  if (area.is_root) area.low = 0;
  const auto value_ticks =
      area.is_root ? root_ticks(area) : ticks(area.low, area.high, area.height, 36);
  const auto y_ticks = is_curve ? value_ticks : along(1, area.height, 44);
  const auto x_ticks = along(0, area.width, std::max(widest(along(0, area.width, 70)) + 20, 70));
  area.left = std::max(widest(y_ticks), 56) + 24;
  const int bar = area.left + area.width + 28;
  const int right =
      is_curve ? 24 : std::max(bar_width + widest(value_ticks) + 24, width_of(label) + 8);
  Canvas canvas(std::max(bar + right, 480), top + area.height + below + 24,
                style == Style::layer                    ? Ramp::blue
                : style == Style::diverging && !is_curve ? Ramp::diverging
                                                         : Ramp::warm);

  const std::string slice = view.describe_slice();
  const std::string title = slice.empty() ? caption : caption + "  " + slice;
  canvas.write(std::max(area.left + area.width / 2, width_of(title) / 2 + 8), canvas.height - 16,
               0.5, title);
  canvas.write(12, top - 26, 0, is_curve ? label : grid.axis_name(view.axis(1)) + " (m)");
  canvas.write(area.left + area.width / 2, area.bottom() + 42, 0.5,
               grid.axis_name(view.axis(0)) + " (m)");
  draw_axes(canvas, area, x_ticks, y_ticks);
  if (is_curve) {
    draw_curve(canvas, area, values);
  } else {
    draw_map(canvas, area, *this, values);
    draw_colour_bar(canvas, area, bar, value_ticks);
    canvas.write(bar, top - 26, 0, label);
  }
  return canvas;
}

}  // namespace nijimi::plot
