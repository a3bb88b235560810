#include "io/plot.hpp"

#include <fmt/format.h>

#include <cmath>

namespace nijimi::io {
namespace {

constexpr int longest_side = 640;
constexpr int shortest_side = 160;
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
  const int digits = std::max(static_cast<int>(std::log10(largest / step)) + 2, 5);
  std::vector<Tick> marks;
  const double first = std::ceil(low / step - 1e-9);
  for (int n = 0; (first + n) * step <= high + 1e-9 * step; ++n) {
    const double value = (first + n) * step + 0.0;
    marks.push_back({static_cast<int>(std::lround((value - low) / (high - low) * (pixels - 1))),
                     fmt::format("{:.{}g}", value, digits)});
  }
  return marks;
}

int widest(const std::vector<Tick>& marks) {
  std::size_t letters = 1;
  for (const Tick& mark : marks) letters = std::max(letters, mark.text.size());
  return static_cast<int>(letters) * Canvas::letter_width;
}

void outline(Canvas& canvas, int left, int width, int height) {
  canvas.fill(left - 1, top - 1, width + 2, height + 2, black);
  canvas.fill(left, top, width, height, white);
}

// A map keeps its proportions, unless that would make it too thin to read.
std::pair<int, int> area_in_pixels(const Grid& grid) {
  if (grid.dimensions == 1) return {longest_side, longest_side * 5 / 8};
  const double scale = longest_side / std::max(grid.size[0], grid.size[1]);
  const auto side = [&](int axis) {
    return std::max(static_cast<int>(std::lround(grid.size[axis] * scale)), shortest_side);
  };
  return {side(0), side(1)};
}

}  // namespace

Box Plot::samples() const {
  const auto [width, height] = area_in_pixels(grid);
  return {{0, 0, 0}, {std::min(grid.cells[0], width), std::min(grid.cells[1], height), 1}};
}

int Plot::sampled_index(int axis, int sample) const {
  return static_cast<int>((sample + 0.5) * grid.cells[axis] / samples().extent(axis));
}

Canvas Plot::draw(std::span<const double> values, double low, double high,
                  const std::string& caption) const {
  const bool is_curve = grid.dimensions == 1;
  const double size = std::max(std::abs(low), std::abs(high));
  const bool is_flat = high - low <= 1e-12 * size + 1e-290;
  const double padding = is_flat ? std::max(size, 1.0) / 100 : is_curve ? (high - low) / 20 : 0;
  low -= padding;
  high += padding;

  const auto area = area_in_pixels(grid);
  const int width = area.first;
  const int height = area.second;
  const auto along = [&](int axis, int pixels, int gap) {
    return ticks(grid.origin[axis], grid.origin[axis] + grid.size[axis], pixels, gap);
  };
  const auto value_ticks = ticks(low, high, height, 36);
  const auto y_ticks = is_curve ? value_ticks : along(1, height, 44);
  const auto x_ticks = along(0, width, std::max(widest(along(0, width, 70)) + 20, 70));
  const int left = std::max(widest(y_ticks), 56) + 24;
  const int bar = left + width + 28;
  const int label_width = static_cast<int>(label.size()) * Canvas::letter_width;
  const int right = is_curve ? 24 : std::max(bar_width + widest(value_ticks) + 24, label_width + 8);

  std::string title = caption;
  if (grid.dimensions == 3)
    title += "  z = " + brief(grid.coordinate(2, sampled_index(2, 0) + 0.5)) + " m";
  const int title_width = static_cast<int>(title.size()) * Canvas::letter_width;
  Canvas canvas{std::max(bar + right, 480), top + height + below + 24};
  canvas.write(std::max(left + width / 2, title_width / 2 + 8), canvas.height - 16, 0.5, title);

  outline(canvas, left, width, height);
  const int bottom = top + height - 1;
  for (const Tick& tick : x_ticks) {
    canvas.fill(left + tick.pixel, bottom + 1, 1, tick_length, black);
    canvas.write(left + tick.pixel, bottom + 18, 0.5, tick.text);
  }
  for (const Tick& tick : y_ticks) {
    canvas.fill(left - tick_length, bottom - tick.pixel, tick_length, 1, black);
    canvas.write(left - 8, bottom - tick.pixel, 1, tick.text);
    if (is_curve) canvas.fill(left, bottom - tick.pixel, width, 1, grey);
  }
  canvas.write(left + width / 2, bottom + 42, 0.5, "x (m)");
  canvas.write(12, top - 26, 0, is_curve ? label : "y (m)");

  const Box sampled = samples();
  const auto scaled = [&](double value, int steps) {
    return static_cast<int>(std::lround((value - low) / (high - low) * (steps - 1)));
  };
  if (is_curve) {
    int previous = scaled(values[0], height);
    for (int x = 0; x < width; ++x) {
      const double place =
          std::clamp((x + 0.5) * sampled.extent(0) / width - 0.5, 0.0, sampled.extent(0) - 1.0);
      const auto n = static_cast<int>(place);
      const int y = scaled(
          std::lerp(values[n], values[std::min(n + 1, sampled.extent(0) - 1)], place - n), height);
      canvas.fill(left + x - 1, bottom - std::max(y, previous) - 1, 2, std::abs(y - previous) + 2,
                  ramp_size / 3);
      previous = y;
    }
    return canvas;
  }

  visit_cells({{0, 0, 0}, {width, height, 1}}, [&](const Cell& pixel) {
    const Cell sample{pixel[0] * sampled.extent(0) / width, pixel[1] * sampled.extent(1) / height,
                      0};
    canvas.fill(left + pixel[0], bottom - pixel[1], 1, 1,
                scaled(values[sampled.position(sample)], ramp_size));
  });
  outline(canvas, bar, bar_width, height);
  for (int y = 0; y < height; ++y)
    canvas.fill(bar, bottom - y, bar_width, 1, y * ramp_size / height);
  for (const Tick& tick : value_ticks) {
    canvas.fill(bar + bar_width, bottom - tick.pixel, tick_length, 1, black);
    canvas.write(bar + bar_width + 10, bottom - tick.pixel, 0, tick.text);
  }
  canvas.write(bar, top - 26, 0, label);
  return canvas;
}

}  // namespace nijimi::io
